kiln_layer(process
    SOURCES
        bind_clips.cpp clean_names.cpp compress.cpp convert_space.cpp drop_unused.cpp extract_root_motion.cpp
        finish_deformers.cpp gather_joints.cpp limit_influences.cpp make_normals.cpp make_tangents.cpp
        measure_bounds.cpp merge_slots.cpp name_clips.cpp name_materials.cpp order.cpp split_by_node.cpp
        check_precision.cpp check_scales.cpp tidy_targets.cpp triangulate.cpp weld.cpp
        bind_classic.cpp
        check_packing.cpp choose_layouts.cpp drop_unstored.cpp make_lods.cpp make_meshlets.cpp
        tools/grids.cpp tools/surface_distance.cpp tools/trial_pose.cpp
        tools/corner_tangents.cpp tools/ear_clip.cpp tools/fans.cpp tools/group_by.cpp tools/moving_parts.cpp
        tools/quantise.cpp tools/skeleton_match.cpp tools/vertices.cpp
    PUBLIC kiln_scene
    PRIVATE kiln_format highway_headers meshoptimizer::meshoptimizer)
target_include_directories(kiln_process PRIVATE .)
