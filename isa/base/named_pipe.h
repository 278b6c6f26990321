#pragma once

namespace tilegauge {

/// How long a named pipe that is read or written may lack its other end.
inline constexpr int kSecondsForPipe = 10;

}  // namespace tilegauge
