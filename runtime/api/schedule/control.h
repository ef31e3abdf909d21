// GRIDSPLIT_CONTROL: a file that lists the devices to use now.
#pragma once

/// Acts on the file if it has changed, and on any change of devices that had to wait.
void gs_control_poll(void);
