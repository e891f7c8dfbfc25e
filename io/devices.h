/* libavdevice is loaded only for a format that needs it. With all that it links to, it would take
 * as long to load as the rest of the program, and longer than a short job. */
#ifndef HALO_IO_DEVICES_H
#define HALO_IO_DEVICES_H

/* Adds cameras and FFmpeg's other devices to the formats that can be found by name. */
int devices_load();

#endif
