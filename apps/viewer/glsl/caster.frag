void main() {
#if SEE_THROUGH
    if (material_alpha() < 0.5) discard;
#endif
}
