add_executable(kiln arguments.cpp main.cpp print_cooked.cpp print_report.cpp)
target_link_libraries(kiln PRIVATE kiln_pipeline CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(kiln PRIVATE KILN_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and CLI11 and JSON take three times as long to compile at full optimisation.
target_compile_options(kiln PRIVATE $<$<AND:$<CXX_COMPILER_ID:GNU,Clang>,$<CONFIG:Release>>:-O1>)
