target_sources(kiln_import PRIVATE
    animations.cpp channels.cpp controllers.cpp curve.cpp document.cpp effects.cpp geometry.cpp hierarchy.cpp holes.cpp
    images.cpp import_collada.cpp instances.cpp level.cpp materials.cpp optics.cpp properties.cpp sources.cpp
    transforms.cpp words.cpp)
target_link_libraries(kiln_import PRIVATE pugixml::pugixml)
