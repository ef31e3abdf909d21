// Every peer link, tested as the runtime tests it, and timed.
#pragma once

/// The devices must be open.
void gs_print_link_table(void);
