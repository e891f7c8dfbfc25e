#include "io/input/network.h"

#include <libavutil/opt.h>

#include "io/report.h"

bool network_is_live(const struct location *location)
{
    return location_has_scheme(location, "rtsp,rtsps,rtmp,rtmps,rtp,srt,udp");
}

bool network_listens(const struct location *location, const AVDictionary *user)
{
    for (const AVDictionaryEntry *option = nullptr;
         (option = av_dict_get(user, "", option, AV_DICT_IGNORE_SUFFIX));)
        if (!strcmp(option->key, "listen") || strstr(option->value, "listen"))
            return true;
    const char *query = strchr(location->name, '?');
    return query && strstr(query, "listen");
}

void network_require_verification(AVDictionary **options, const AVDictionary *user)
{
    const AVDictionaryEntry *verify = av_dict_get(user, "tls_verify", nullptr, 0);
    const AVDictionaryEntry *authority = av_dict_get(user, "ca_file", nullptr, 0);
    av_dict_set(options, "tls_verify", verify ? verify->value : "1", 0);
    if (authority)
        av_dict_set(options, "ca_file", authority->value, 0);
}

int network_check_verifiable(const struct location *location, const AVClass *class,
                             const AVDictionary *user)
{
    const AVDictionaryEntry *verify = av_dict_get(user, "tls_verify", nullptr, 0);
    if (!location_has_scheme(location, "rtsps") || (verify && !strcmp(verify->value, "0")) ||
        av_opt_find(&class, "tls_verify", nullptr, 0, AV_OPT_SEARCH_FAKE_OBJ))
        return 0;
    return fail(AVERROR(ENOSYS),
                "FFmpeg %s cannot verify the certificate of %s; use a newer one, or for an input "
                "accept the risk with -I tls_verify=0",
                av_version_info(), location->label);
}
