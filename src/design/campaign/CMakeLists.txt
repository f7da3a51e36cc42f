dfgm_library(dfgm_campaign
  campaign.cpp fingerprint.cpp page.cpp shard.cpp statistics.cpp tables.cpp
  verdict.cpp)
target_link_libraries(dfgm_campaign PUBLIC dfgm_loops dfgm_verdict)
# The loops are in another library, and building strings is slow to optimise.
target_compile_options(dfgm_campaign PRIVATE $<$<CONFIG:Release>:-O1>)
