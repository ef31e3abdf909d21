add_library(gridsplit-support STATIC array.c message.c ram.c text.c threads.c)
target_include_directories(gridsplit-support PUBLIC ${PROJECT_SOURCE_DIR})
