from libc.stdint cimport uint32_t


# Stored models depend on this function: it may not change.
cdef inline uint32_t mix(uint32_t h) noexcept nogil:
    h = (h ^ (h >> 16)) * <uint32_t>0x85EBCA6BU
    h = (h ^ (h >> 13)) * <uint32_t>0xC2B2AE35U
    return h ^ (h >> 16)
