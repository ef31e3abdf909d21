/* Optional calls into gridsplit's runtime. A program needs none of them. */
#ifndef GRIDSPLIT_H
#define GRIDSPLIT_H

#ifdef __cplusplus
extern "C" {
#endif

/* From now on, gives work only to these of the devices in GRIDSPLIT_DEVICES; to all of them if
 * `count` is 0. The numbers are those of the GPUs, or of the slices or emulated devices.
 *
 * A device that leaves hands over its data and frees its memory before the call returns. During a
 * stream capture, or behind a host function or a kernel that may be waiting for the host, that
 * happens at a later CUDA call.
 *
 * Returns 0, or a CUDA error code after a message on stderr. An invalid list changes nothing. */
int gridsplit_use_devices(const int *devices, int count);

#ifdef __cplusplus
}
#endif

#endif
