#include "display/speaker.h"

#include <SDL.h>

enum {
    BYTES_PER_FRAME = SPEAKER_CHANNELS * sizeof(int16_t),
    DEVICE_BUFFER = 512,
};

int speaker_open(struct speaker *speaker, struct halo_error *error)
{
    const SDL_AudioSpec wanted = {
        .freq = SPEAKER_RATE,
        .format = AUDIO_S16SYS,
        .channels = SPEAKER_CHANNELS,
        .samples = DEVICE_BUFFER,
    };
    if (SDL_InitSubSystem(SDL_INIT_AUDIO) == 0)
        speaker->device = SDL_OpenAudioDevice(nullptr, 0, &wanted, nullptr, 0);
    if (!speaker->device) {
        SDL_strlcpy(error->message, SDL_GetError(), sizeof error->message);
        return HALO_UNAVAILABLE;
    }
    SDL_PauseAudioDevice(speaker->device, 0);
    return HALO_OK;
}

void speaker_close(struct speaker *speaker)
{
    if (speaker->device)
        SDL_CloseAudioDevice(speaker->device);
    speaker->device = 0;
}

void speaker_play(struct speaker *speaker, const int16_t *samples, int count)
{
    SDL_QueueAudio(speaker->device, samples, count * BYTES_PER_FRAME);
}

int speaker_backlog(const struct speaker *speaker)
{
    return (int)(SDL_GetQueuedAudioSize(speaker->device) / BYTES_PER_FRAME) + DEVICE_BUFFER;
}

void speaker_clear(struct speaker *speaker)
{
    SDL_ClearQueuedAudio(speaker->device);
}
