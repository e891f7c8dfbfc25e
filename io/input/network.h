/* What every connection needs, inbound or outbound. */
#ifndef HALO_IO_INPUT_NETWORK_H
#define HALO_IO_INPUT_NETWORK_H

#include <libavformat/avformat.h>

#include "io/location.h"
#include "io/timing.h"

/* How long a peer may be silent. */
constexpr int64_t LIVE_TIMEOUT = 5 * SECOND;
constexpr int64_t REMOTE_TIMEOUT = 30 * SECOND;

/* Whether a URL's scheme is one that only ever carries live media. */
bool network_is_live(const struct location *location);

/* Whether the URL, or the user's options, ask to wait for a peer instead of calling one. */
bool network_listens(const struct location *location, const AVDictionary *user);

/* Makes TLS verify its peer, unless the user's options, which may be nullptr, say otherwise. */
void network_require_verification(AVDictionary **options, const AVDictionary *user);

/* Refuses RTSP over TLS if this FFmpeg's `class` for RTSP has no way to verify the peer, unless the
 * user's options waive that. */
int network_check_verifiable(const struct location *location, const AVClass *class,
                             const AVDictionary *user);

#endif
