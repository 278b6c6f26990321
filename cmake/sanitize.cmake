# AddressSanitizer and UndefinedBehaviorSanitizer, and the standard library's own checks of indices.
# The check of function types reads the bytes before a function, which code from the JIT may not have.
set(ignored ${CMAKE_CURRENT_LIST_DIR}/sanitize_ignore.txt)
add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize=function -fsanitize-ignorelist=${ignored}
                    -fno-omit-frame-pointer
                    -fsanitize-address-use-after-return=never -D_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=address,undefined)

add_library(tilegauge_sanitizer_options OBJECT ${PROJECT_SOURCE_DIR}/tests/sanitize/options.cpp)

function(tilegauge_sanitize_folder folder)
  get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL EXECUTABLE)
      target_sources(${target} PRIVATE $<TARGET_OBJECTS:tilegauge_sanitizer_options>)
    endif()
    # Little of a run's time is spent in these, and optimising them would take most of the build's.
    if(target MATCHES "^(tilegauge|tilegauge-opt|tilegauge_(compiler|driver|report))$")
      target_compile_options(${target} PRIVATE -O0)
    endif()
  endforeach()
  get_property(folders DIRECTORY ${folder} PROPERTY SUBDIRECTORIES)
  foreach(inner IN LISTS folders)
    tilegauge_sanitize_folder(${inner})
  endforeach()
endfunction()
cmake_language(DEFER CALL tilegauge_sanitize_folder ${PROJECT_SOURCE_DIR})
