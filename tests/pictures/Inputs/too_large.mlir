!rows = !tile.sharded<60000xf32, [3:9]>
!one = !tile.sharded<170000xf32, [40]>
func.func @main() -> (!rows, !one) {
  %rows = tile.fill 0.5 : f32 -> !rows
  %one = tile.fill 0.25 : f32 -> !one
  return %rows, %one : !rows, !one
}
