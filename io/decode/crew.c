#include "io/decode/crew.h"

#include <libavutil/time.h>

#include "io/decode/lane.h"
#include "io/decode/staffing.h"

enum {
    MAX_MEMBERS = 128,
    READY_FRAMES = 4, /* that a piece may hold whatever the budget */
};

struct member {
    struct lane lane;
    struct crew *crew;
    enum lane_kind kind;
    pthread_t thread;
};

struct crew {
    const struct decoding_means *means;
    const AVStream *track;
    const AVPacket *primer;

    pthread_mutex_t lock; /* guards all below, and the frames and state of each piece */
    pthread_cond_t work_added, room_made, progress_made;
    struct staffing staffing;
    struct member members[MAX_MEMBERS];
    int member_count, hired[LANE_KINDS], active[LANE_KINDS];
    struct piece *oldest, *newest, *waiting; /* `waiting` is the first that no lane has taken */
    int piece_count;
    int64_t held[LANE_KINDS]; /* bytes of frames; the host's include packets */
    bool dismissed;
};

static int lane_count(const struct crew *crew)
{
    return crew->active[LANE_SOFTWARE] + crew->active[LANE_NVDEC];
}

/* ---- A lane's thread ---- */

/* `sign` is 1 for a frame that the crew has gained, and -1 for one that it has parted with. */
static void account_for(struct crew *crew, const AVFrame *frame, int sign)
{
    if (frame)
        crew->held[frame_is_on_device(frame) ? LANE_NVDEC : LANE_SOFTWARE] +=
            sign * staffing_frame_bytes(frame->format, frame->width, frame->height);
}

static bool must_pause(const struct member *member, const struct piece *piece)
{
    const struct crew *crew = member->crew;
    bool alone = lane_count(crew) == 1;
    int64_t room = staffing_room(&crew->staffing, member->kind, crew->active[member->kind]);
    return !crew->dismissed && piece->ready >= READY_FRAMES &&
           (alone || crew->held[member->kind] >= room);
}

static bool hand_in(struct lane *lane, struct piece *piece, AVFrame **frame)
{
    struct member *member = (struct member *)lane;
    struct crew *crew = member->crew;
    pthread_mutex_lock(&crew->lock);
    account_for(crew, piece_accept(piece, frame), 1);
    if (piece == crew->oldest)
        pthread_cond_signal(&crew->progress_made);
    while (!piece->is_irregular && must_pause(member, piece))
        pthread_cond_wait(&crew->room_made, &crew->lock);
    bool wants_more = !crew->dismissed && !piece->is_irregular;
    pthread_mutex_unlock(&crew->lock);
    return wants_more;
}

/* NVDEC is preferred, as it leaves the cores to the encoder. But it could not be sure of a picture
 * that is never shown, nor begin a stream as a lone software decoder does. */
static bool suits(const struct member *member, const struct piece *piece)
{
    const struct crew *crew = member->crew;
    bool needs_software = piece->first || piece_hides_frames(piece);
    if (member->kind == LANE_NVDEC)
        return !needs_software || crew->means->nvdec_only;
    return needs_software || crew->staffing.hungry || !crew->staffing.nvdec_works;
}

static struct piece *wait_for_piece(struct member *member)
{
    struct crew *crew = member->crew;
    while (!crew->dismissed && !(crew->waiting && suits(member, crew->waiting)))
        pthread_cond_wait(&crew->work_added, &crew->lock);
    if (crew->dismissed)
        return nullptr;
    struct piece *piece = crew->waiting;
    crew->waiting = piece->next;
    if (crew->waiting) /* it may suit others that this one did not */
        pthread_cond_broadcast(&crew->work_added);
    return piece;
}

/* Returns false if the lane is of no further use. */
static bool decode_piece(struct member *member, struct piece *piece)
{
    struct crew *crew = member->crew;
    pthread_mutex_unlock(&crew->lock);
    int err = lane_decode(&member->lane, piece);
    pthread_mutex_lock(&crew->lock);
    piece_conclude(piece, err >= 0);
    struct decoding_tally *tally = crew->means->tally;
    if (piece->state == PIECE_FINISHED)
        ++*(member->kind == LANE_NVDEC ? &tally->on_nvdec : &tally->in_software);
    pthread_cond_signal(&crew->progress_made);
    return member->kind == LANE_SOFTWARE || err >= 0 || err == AVERROR_INVALIDDATA;
}

static void *work(void *opaque)
{
    struct member *member = opaque;
    struct crew *crew = member->crew;
    bool on_nvdec = member->kind == LANE_NVDEC;
    bool fit = !on_nvdec || lane_prepare(&member->lane) >= 0;

    pthread_mutex_lock(&crew->lock);
    crew->staffing.nvdec_works |= on_nvdec && fit;
    for (struct piece *piece; fit && (piece = wait_for_piece(member));)
        fit = decode_piece(member, piece);
    // NOLINTNEXTLINE(*ArrayBound): there are two kinds
    crew->active[member->kind]--;
    if (!fit) {
        crew->staffing.nvdec_failed = true;
        crew->staffing.nvdec_works = false;
        pthread_cond_broadcast(&crew->work_added);
        pthread_cond_signal(&crew->progress_made);
    }
    pthread_mutex_unlock(&crew->lock);
    lane_close(&member->lane);
    return nullptr;
}

/* ---- The reader's thread ---- */

static bool hire(struct crew *crew, enum lane_kind kind)
{
    const struct decoding_means *means = crew->means;
    if (crew->member_count == MAX_MEMBERS)
        return false;
    struct member *member = &crew->members[crew->member_count];
    *member = (struct member){ .crew = crew, .kind = kind };
    member->lane = (struct lane){ .primer = crew->primer, .hand_in = hand_in };
    member->lane.params = (struct codec_params){
        .track = crew->track,
        .pool = means->pool,
        .nvdec = kind == LANE_NVDEC ? means->nvdec : nullptr,
        .exact = !means->nvdec_only,
        .pools_all = true,
    };
    if (pthread_create(&member->thread, nullptr, work, member))
        return false;
    crew->member_count++;
    crew->hired[kind]++;
    crew->active[kind]++;
    return true;
}

static void review_staff(struct crew *crew)
{
    if (!crew->waiting)
        return;
    bool was_hungry = crew->staffing.hungry;
    if (crew->piece_count > 1)
        staffing_review(&crew->staffing, crew->newest->frame_count);
    for (int kind = 0; kind < LANE_KINDS; kind++)
        while (crew->hired[kind] < crew->staffing.wanted[kind] && hire(crew, kind))
            pthread_cond_broadcast(&crew->room_made);
    if (crew->staffing.hungry && !was_hungry)
        pthread_cond_broadcast(&crew->work_added);
    struct decoding_tally *tally = crew->means->tally;
    tally->most_lanes = FFMAX(tally->most_lanes, lane_count(crew));
}

struct crew *crew_open(const struct decoding_means *means, const AVStream *track,
                       const AVPacket *primer)
{
    struct crew *crew = av_mallocz(sizeof *crew);
    if (!crew)
        return nullptr;
    crew->means = means;
    crew->track = track;
    crew->primer = primer;
    pthread_mutex_init(&crew->lock, nullptr);
    pthread_cond_init(&crew->work_added, nullptr);
    pthread_cond_init(&crew->room_made, nullptr);
    pthread_cond_init(&crew->progress_made, nullptr);
    staffing_init(&crew->staffing, means, track->codecpar);
    return crew;
}

bool crew_has_room(struct crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    /* Beyond a piece for each lane, some are finished out of turn, and one is next. */
    int lanes = FFMAX(lane_count(crew), 1);
    bool affordable = crew->held[LANE_SOFTWARE] < crew->means->host_budget;
    bool has_room = !crew->piece_count || (crew->piece_count <= lanes + lanes / 2 && affordable);
    pthread_mutex_unlock(&crew->lock);
    return has_room;
}

void crew_add(struct crew *crew, struct piece *piece)
{
    pthread_mutex_lock(&crew->lock);
    *(crew->oldest ? &crew->newest->next : &crew->oldest) = piece;
    crew->newest = piece;
    crew->waiting = crew->waiting ? crew->waiting : piece;
    crew->piece_count++;
    crew->held[LANE_SOFTWARE] += (int64_t)piece->packet_bytes;
    review_staff(crew);
    pthread_cond_broadcast(&crew->work_added);
    pthread_mutex_unlock(&crew->lock);
}

static struct piece *remove_oldest(struct crew *crew)
{
    struct piece *piece = crew->oldest;
    if (crew->waiting == piece) { /* there was no lane to take it */
        crew->waiting = piece->next;
        piece->state = PIECE_IRREGULAR;
    }
    crew->oldest = piece->next;
    piece->next = nullptr;
    crew->piece_count--;
    crew->held[LANE_SOFTWARE] -= (int64_t)piece->packet_bytes;
    for (int i = piece->delivered; i < piece->decoded; i++) {
        account_for(crew, piece->frames[i].frame, -1);
        av_frame_free(&piece->frames[i].frame);
    }
    return piece;
}

AVFrame *crew_take_frame(struct crew *crew, struct piece **spent)
{
    pthread_mutex_lock(&crew->lock);
    review_staff(crew);
    struct piece *piece = crew->oldest;
    AVFrame *frame;
    while (!(frame = piece_deliver(piece)) && piece->state == PIECE_UNFINISHED &&
           lane_count(crew)) {
        int64_t began = av_gettime_relative();
        pthread_cond_wait(&crew->progress_made, &crew->lock);
        crew->staffing.waited += av_gettime_relative() - began;
    }
    account_for(crew, frame, -1);
    if (!frame)
        *spent = remove_oldest(crew);
    pthread_cond_broadcast(&crew->room_made);
    pthread_mutex_unlock(&crew->lock);
    return frame;
}

struct piece *crew_dismiss(struct crew **closed)
{
    struct crew *crew = *closed;
    if (!crew)
        return nullptr;
    pthread_mutex_lock(&crew->lock);
    crew->dismissed = true;
    pthread_cond_broadcast(&crew->work_added);
    pthread_cond_broadcast(&crew->room_made);
    pthread_mutex_unlock(&crew->lock);
    for (int i = 0; i < crew->member_count; i++)
        pthread_join(crew->members[i].thread, nullptr);

    struct piece *left = crew->oldest;
    pthread_cond_destroy(&crew->progress_made);
    pthread_cond_destroy(&crew->room_made);
    pthread_cond_destroy(&crew->work_added);
    pthread_mutex_destroy(&crew->lock);
    av_freep(closed);
    return left;
}
