// Model-written kernels, each labelled by its name. They measure `divergent-barrier`, so do not tune it on them.
#include "portable.h"

KERNEL(sound_tree_sum) {
  TILE;
  tile[ID] = GLOBAL_ID < n ? in[GLOBAL_ID] : 0;
  for (int step = SIZE / 2; step > 0; step >>= 1) {
    SYNC;
    if (ID < step) tile[ID] += tile[ID + step];
  }
  if (ID == 0) out[GROUP] = tile[0];
}

KERNEL(sound_bitonic) {
  TILE;
  int id = ID;
  tile[id] = in[id];
  SYNC;
  for (int run = 2; run <= n; run <<= 1)
    for (int gap = run >> 1; gap > 0; gap >>= 1) {
      int other = id ^ gap;
      if (other > id && (tile[id] > tile[other]) == ((id & run) == 0)) {
        int kept = tile[id];
        tile[id] = tile[other];
        tile[other] = kept;
      }
      SYNC;
    }
  out[id] = tile[id];
}

KERNEL(sound_tiles_with_an_edge) {
  TILE;
  int sum = 0, is_inside = GLOBAL_ID < m;
  for (int base = 0; base < n; base += 256) {
    tile[ID] = base + ID < n ? in[base + ID] : 0;
    SYNC;
    if (is_inside)
      for (int k = 0; k < 256 && base + k < n; k++) sum += tile[k];
    SYNC;
  }
  if (is_inside) out[GLOBAL_ID] = sum;
}

KERNEL(sound_loop_from_group_start) {
  TILE;
  int id = ID, sum = 0;
  for (int at = GLOBAL_ID; at - id < n; at += GROUPS * SIZE) {
    tile[id] = at < n ? in[at] : 0;
    SYNC;
    sum += tile[id ^ 1];
    SYNC;
  }
  out[GLOBAL_ID] = sum;
}

KERNEL(sound_group_by_division) {
  TILE;
  int row = GLOBAL_ID / SIZE, sum = 0;
  for (int k = 0; k < in[row]; k++) {
    tile[ID] = sum + k;
    SYNC;
    sum += tile[0];
    SYNC;
  }
  out[GLOBAL_ID] = sum;
}

KERNEL(sound_group_by_shift) {
  TILE;
  int at = GROUP * 256 + ID;
  if ((at >> 8) < n) {
    tile[ID] = in[at];
    SYNC;
  }
  out[at] = tile[0];
}

KERNEL(sound_end_rounded_up) {
  TILE;
  int sum = 0, end = (n + 255) & ~255;
  for (int at = ID; at < end; at += 256) {
    tile[ID] = at < n ? in[at] : 0;
    SYNC;
    sum += tile[ID ^ 7];
    SYNC;
  }
  out[ID] = sum;
}

KERNEL(sound_end_rounded_to_the_size) {
  TILE;
  int sum = 0, size = SIZE, end = (n + size - 1) / size * size;
  for (int at = GLOBAL_ID; at < end; at += size * GROUPS) {
    tile[ID] = at < n ? in[at] : 0;
    SYNC;
    sum += tile[1];
    SYNC;
  }
  out[GLOBAL_ID] = sum;
}

KERNEL(sound_chunk_for_each_thread) {
  TILE;
  int first = ID * n, sum = 0;
  for (int at = first; at < first + n; at++) {
    tile[ID] = in[at];
    SYNC;
    sum += tile[ID ^ 1];
    SYNC;
  }
  out[ID] = sum;
}

KERNEL(sound_window_round_the_thread) {
  TILE;
  int centre = GLOBAL_ID, sum = 0;
  for (int at = centre - m; at <= centre + m; at++) {
    tile[ID] = in[at];
    SYNC;
    sum += tile[3];
    SYNC;
  }
  out[centre] = sum;
}

KERNEL(sound_walking_pointer) {
  TILE;
  int sum = 0;
  GLOBAL int *from = in + ID, *end = from + n;
  for (; from < end; from += 256) {
    tile[ID] = *from;
    SYNC;
    sum += tile[9];
    SYNC;
  }
  out[ID] = sum;
}

KERNEL(sound_last_round_skips) {
  TILE;
  for (int round = 0; round < n; round++) {
    int goes_on = round + 1 < n;
    if (ID < 64 && goes_on) tile[ID] = in[round * 64 + ID];
    if (goes_on) SYNC;
    out[round * 256 + ID] = tile[ID & 63];
  }
}

KERNEL(sound_counter_used_again) {
  TILE;
  int k;
  for (k = ID; k < 256; k += SIZE) tile[k] = 0;
  for (k = 0; k < n; k++) {
    SYNC;
    tile[(ID + k) & 255] += in[k];
  }
  SYNC;
  out[ID] = tile[ID];
}

KERNEL(sound_search_then_meet) {
  TILE;
  for (int round = 0; round < m; round++) {
    int at = ID;
    while (at < n && in[at] != round) at += 256;
    tile[ID] = at;
    SYNC;
    out[round] = tile[0];
  }
}

DEVICE int sound_helper_sum_all(int value, int count) {
  for (int k = 0; k < count; k++) { SYNC; value += k; }
  return value;
}
KERNEL(sound_helper_sum) { out[ID] = sound_helper_sum_all(in[ID], n); }

KERNEL(sound_switch_on_a_mode) {
  TILE;
  switch (m) {
  case 0: tile[ID] = 1; SYNC; break;
  case 1: if (ID & 1) tile[ID] = 2; SYNC; SYNC; break;
  default: break;
  }
  out[ID] = tile[5];
}

KERNEL(sound_both_arms_agree) {
  TILE;
  int rounds;
  if (ID < 32) { tile[ID] = 0; rounds = n; } else { out[ID] = 1; rounds = n; }
  for (int k = 0; k < rounds; k++) SYNC;
  out[ID] += tile[0];
}

KERNEL(sound_fields_of_a_struct) {
  struct { int id, rounds; } place;
  place.id = ID;
  place.rounds = n;
  for (int k = 0; k < place.rounds; k++) SYNC;
  out[place.id] = in[0];
}

KERNEL(sound_flat_id_in_a_square) {
  TILE;
  int id = ID_Y * 16 + ID, sum = 0; // In groups of 16 by 16.
  for (int at = id; at < n * 256; at += 256) {
    tile[id] = in[at];
    SYNC;
    sum += tile[255 - id];
    SYNC;
  }
  out[id] = sum;
}

KERNEL(sound_leader_or_mode) {
  TILE;
  if (m == 0 || ID == 0) tile[ID] = in[ID];
  if (m != 0) { SYNC; out[ID] = tile[0]; } else out[ID] = tile[ID];
}

KERNEL(faulty_sum_waits_in_the_if) {
  TILE;
  tile[ID] = in[GLOBAL_ID];
  for (int step = 128; step > 0; step >>= 1)
    if (ID < step) { tile[ID] += tile[ID + step]; SYNC; }
  if (ID == 0) out[GROUP] = tile[0];
}

KERNEL(faulty_in_bounds_only) {
  TILE;
  int value = 0;
  if (GLOBAL_ID < n) { tile[ID] = in[GLOBAL_ID]; SYNC; value = tile[ID ^ 1]; }
  out[GLOBAL_ID] = value;
}

KERNEL(faulty_stride_one_too_far) {
  TILE;
  int sum = 0;
  for (int at = ID; at <= n * 256; at += 256) { tile[ID] = in[at]; SYNC; sum += tile[0]; SYNC; }
  out[ID] = sum;
}

KERNEL(faulty_stride_over_half_tiles) {
  TILE;
  int sum = 0;
  for (int at = ID; at < n * 128; at += 256) { tile[ID] = in[at]; SYNC; sum += tile[0]; SYNC; }
  out[ID] = sum;
}

KERNEL(faulty_break_when_found) {
  TILE;
  int k;
  for (k = 0; k < n; k++) {
    tile[ID] = in[k * 256 + ID];
    SYNC;
    if (tile[255 - ID] == m) break;
    SYNC;
  }
  out[ID] = k;
}

KERNEL(faulty_flag_set_by_some) {
  TILE;
  int is_active = 0;
  if (ID < n) is_active = 1;
  if (is_active) { tile[ID] = in[ID]; SYNC; }
  SYNC;
  out[ID] = tile[0];
}

KERNEL(faulty_rounds_chosen_by_lane) {
  TILE;
  int rounds = n;
  if (ID == 0) { tile[0] = in[0]; rounds = n + 1; }
  for (int k = 0; k < rounds; k++) SYNC;
  out[ID] = tile[0];
}

KERNEL(faulty_one_in_each_arm) {
  TILE;
  if (ID < 128) { tile[ID] = in[ID]; SYNC; out[ID] = 1; } else { SYNC; out[ID] = tile[ID - 128] * in[n]; }
}

DEVICE int faulty_helper_exchange_with(GLOBAL int *cells, int value) { cells[ID] = value; SYNC; return cells[ID ^ 1]; }
KERNEL(faulty_helper_exchange) {
  int value = in[ID];
  if (value > 0) value = faulty_helper_exchange_with(out, value);
  out[ID + 256] = value;
}

DEVICE int faulty_helper_leader_test(void) { if (ID == 0) return 1; return 0; }
KERNEL(faulty_helper_leader) {
  TILE;
  if (faulty_helper_leader_test()) { tile[0] = in[0]; SYNC; }
  out[ID] = tile[0];
}

DEVICE void faulty_helper_output_place(int *at) { *at = GLOBAL_ID; }
KERNEL(faulty_helper_output) {
  int at;
  faulty_helper_output_place(&at);
  if (at < n) SYNC;
  SYNC;
  out[at] = in[0];
}

KERNEL(faulty_field_of_a_struct) {
  struct { int rounds, id; } place;
  place.rounds = n;
  place.id = ID;
  if (place.id < place.rounds) SYNC;
  SYNC;
  out[ID] = in[0];
}

KERNEL(faulty_switch_on_the_wave) {
  TILE;
  switch (ID / 64) {
  case 0: tile[ID] = in[ID]; SYNC; break;
  case 1: tile[ID] = 0; break;
  default: break;
  }
  out[ID] = tile[0];
}

KERNEL(faulty_flag_or_lane) {
  TILE;
  if (m > 3 || ID == 0) { tile[ID] = in[ID]; SYNC; }
  if (m > 3) SYNC;
  out[ID] = tile[0];
}

KERNEL(faulty_half_of_the_group) {
  TILE;
  if (ID < SIZE / 2) { tile[ID] = in[ID]; SYNC; }
  out[ID] = tile[ID / 2];
}
