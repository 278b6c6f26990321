tilegauge_tablegen(ops.td dialect dialect -dialect=hal)
tilegauge_tablegen(ops.td attributes attrdef -attrdefs-dialect=hal)
tilegauge_tablegen(ops.td ops op)
