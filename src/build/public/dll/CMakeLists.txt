# kiln::cook in a project that uses the Windows zip. Visual Studio cannot link C++ that MinGW compiled, so this library
# only calls kiln-cook.dll. The package's configuration file adds this folder, and sets meshkiln_COOK_DLL.
add_library(kiln_cook_client STATIC client_windows.cpp)
add_library(kiln::cook ALIAS kiln_cook_client)
target_include_directories(kiln_cook_client PUBLIC ../include)
target_link_libraries(kiln_cook_client PUBLIC kiln::runtime)

string(HEX "${meshkiln_COOK_DLL}" digits)
string(REGEX REPLACE ".." "0x\\0," bytes ${digits})
target_compile_definitions(kiln_cook_client PRIVATE KILN_COOK_DLL_PATH=${bytes})
