// What the simulator says as the process ends.
#pragma once

namespace cudaload::sim::model {

/// Has the leaks printed. With `fails_process`, a leak or a finding also sets the exit status.
void ask_for_exit_report(bool fails_process);

}  // namespace cudaload::sim::model
