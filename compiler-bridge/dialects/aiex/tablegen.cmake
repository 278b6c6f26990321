tilegauge_tablegen(base.td dialect dialect -dialect=aiex)
foreach(part register task)
  tilegauge_tablegen(${part}_ops.td ${part}_ops op)
endforeach()
