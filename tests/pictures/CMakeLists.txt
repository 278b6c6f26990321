foreach(kind IN ITEMS trace page)
  add_test(NAME pictures.${kind} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${kind}_test.py $<TARGET_FILE:tilegauge>)
  set_tests_properties(pictures.${kind} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300 ENVIRONMENT PYTHONDONTWRITEBYTECODE=1)
endforeach()
