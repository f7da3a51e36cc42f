# cmake -DOUTPUT=file.inc -DFOLDER=folder -DNAMES=name;... -P embed.cmake
# Writes the files as a C++ list of {name, text}.

set(entries "")
foreach(name IN LISTS NAMES)
  file(READ ${FOLDER}/${name} text)
  string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${entries}")
