kiln_layer(process
    SOURCES
        animation/bind_clips.cpp animation/bind_pivots.cpp animation/check_scales.cpp animation/compress_clip.cpp
        animation/extract_root_motion.cpp animation/moving_parts.cpp animation/name_clips.cpp animation/quantise.cpp
        animation/pack_parts.cpp animation/reduce_keys.cpp animation/skeleton_match.cpp
        animation/body.cpp animation/body_motion.cpp animation/clip_poses.cpp animation/close_loop.cpp
        animation/cut_clip.cpp animation/find_foot_plants.cpp animation/make_additive.cpp animation/move_tracks.cpp
        animation/measure_travel.cpp animation/steady_path.cpp animation/trunk.cpp
        mesh/check_precision.cpp mesh/corner_tangents.cpp mesh/ear_clip.cpp mesh/fans.cpp mesh/group_by.cpp
        mesh/make_normals.cpp mesh/make_tangents.cpp mesh/merge_slots.cpp mesh/optimize_vertex_cache.cpp
        mesh/orient_tangents.cpp mesh/smooth_normals.cpp mesh/split_by_node.cpp mesh/triangle_normals.cpp
        mesh/triangulate.cpp mesh/vertices.cpp mesh/weld.cpp
        retarget/banded_least_squares.cpp retarget/compare_bones.cpp retarget/figure.cpp retarget/fit_clips.cpp
        retarget/humanoid.cpp retarget/joint_names.cpp retarget/joint_pairs.cpp retarget/plan_creature.cpp
        retarget/plan_humanoid.cpp retarget/plant_feet.cpp retarget/retarget_clip.cpp retarget/stance.cpp
        scene/choose_origin.cpp scene/clean_names.cpp scene/convert_space.cpp scene/drop_unused.cpp
        scene/measure_bounds.cpp scene/name_materials.cpp scene/whiten_default_material.cpp
        shipping/check_packing.cpp shipping/choose_layouts.cpp shipping/drop_unstored.cpp shipping/grids.cpp
        shipping/make_lods.cpp shipping/make_meshlets.cpp shipping/surface_distance.cpp shipping/trial_pose.cpp
        skin/deformers.cpp skin/fit_weights.cpp skin/gather_joints.cpp skin/limit_influences.cpp skin/skin_poses.cpp
        skin/tidy_targets.cpp skin/tidy_weights.cpp
    PUBLIC kiln_scene
    PRIVATE kiln_format highway_headers meshoptimizer::meshoptimizer)
