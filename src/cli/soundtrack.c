#include "cli/soundtrack.h"

#include "io/report.h"
#include "io/timing.h"

/* In samples. */
enum {
    LEAD = SPEAKER_RATE / 8,       /* kept with the speaker, to ride out a slow frame */
    TOLERANCE = SPEAKER_RATE / 30, /* of drift, before it is corrected */
    CHUNK = 1024,
};

void soundtrack_open(struct soundtrack *sound, struct queue *packets, const AVStream *track)
{
    const struct audio_format format = { AV_SAMPLE_FMT_S16, SPEAKER_RATE,
                                         AV_CHANNEL_LAYOUT_STEREO };
    struct halo_error error;
    if (audio_decoder_open(&sound->decoder, track, format) < 0)
        note("playing without sound: there is no decoder for %s",
             avcodec_get_name(track->codecpar->codec_id));
    else if (speaker_open(&sound->speaker, &error) != HALO_OK)
        note("playing without sound: %s", error.message);
    else
        sound->packets = packets;
}

void soundtrack_close(struct soundtrack *sound)
{
    speaker_close(&sound->speaker);
    audio_decoder_close(&sound->decoder);
}

void soundtrack_hush(struct soundtrack *sound)
{
    if (sound->packets)
        speaker_clear(&sound->speaker);
}

/* Returns how many samples are ready, which is 0 if no packet is waiting. */
static int decode_some(struct soundtrack *sound, unsigned serial)
{
    struct audio_decoder *decoder = &sound->decoder;
    int err = 0;
    for (struct item item; err >= 0 &&
                           (sound->serial != serial || !av_audio_fifo_size(decoder->samples)) &&
                           queue_pop(sound->packets, &item, false) >= 0;) {
        if (item.kind == ITEM_SEEK) {
            sound->serial = item.serial;
            audio_decoder_reset(decoder);
        } else if (sound->serial == serial) {
            err = audio_decoder_write(decoder, item.packet);
        }
        item_free(&item);
    }
    return err < 0 ? err : sound->serial == serial ? av_audio_fifo_size(decoder->samples) : 0;
}

int soundtrack_play(struct soundtrack *sound, int64_t position, unsigned serial, bool muted)
{
    bool live = position == AV_NOPTS_VALUE;
    AVAudioFifo *samples = sound->decoder.samples;
    int ready = 0;
    while (sound->packets && (live || speaker_backlog(&sound->speaker) < LEAD) &&
           (ready = decode_some(sound, serial)) > 0) {
        /* By how much the next sample would be heard too soon. */
        int backlog = speaker_backlog(&sound->speaker);
        int64_t early = live ? FFMIN(2 * LEAD - backlog, 0)
                             : sound->decoder.end - ready - backlog -
                                   to_ticks(position, (AVRational){ 1, SPEAKER_RATE });
        if (llabs(early) > TOLERANCE)
            sound->correcting = true;
        else if (llabs(early) < TOLERANCE / 4)
            sound->correcting = false;

        int16_t chunk[CHUNK * SPEAKER_CHANNELS] = {};
        int count = FFMIN(ready, CHUNK);
        if (sound->correcting && early > 0) {
            speaker_play(&sound->speaker, chunk, (int)FFMIN(early, CHUNK));
        } else if (sound->correcting) {
            av_audio_fifo_drain(samples, (int)FFMIN(-early, ready));
        } else {
            if (muted)
                av_audio_fifo_drain(samples, count);
            else
                av_audio_fifo_read(samples, (void *[]){ chunk }, count);
            speaker_play(&sound->speaker, chunk, count);
        }
    }
    return FFMIN(ready, 0);
}
