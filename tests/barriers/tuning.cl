// Model-written kernels, each labelled by its name, on which `divergent-barrier` is tuned.
#include "portable.h"

KERNEL(sound_unrolled_sum) {
  TILE;
  int id = ID;
  tile[id] = in[GLOBAL_ID];
  SYNC;
  if (n >= 256) { if (id < 128) tile[id] += tile[id + 128]; SYNC; }
  if (n >= 128) { if (id < 64) tile[id] += tile[id + 64]; SYNC; }
  if (n >= 64) { if (id < 32) tile[id] += tile[id + 32]; SYNC; }
  if (id < 32) out[id] = tile[id];
}

KERNEL(sound_prefix_sum) {
  TILE;
  int id = ID;
  tile[id] = in[id];
  for (int reach = 1; reach < SIZE; reach *= 2) {
    SYNC;
    int left = id >= reach ? tile[id - reach] : 0;
    SYNC;
    if (id >= reach) tile[id] += left;
  }
  out[id] = tile[id];
}

KERNEL(sound_group_start) {
  TILE;
  if (GLOBAL_ID - ID >= n) return;
  tile[ID] = in[GLOBAL_ID];
  SYNC;
  out[GLOBAL_ID] = tile[255 - ID];
}

KERNEL(sound_stride_to_a_constant) {
  TILE;
  int sum = 0;
  for (int at = ID; at < 1024; at += 256) {
    tile[ID] = in[at];
    SYNC;
    sum += tile[255 - ID];
    SYNC;
  }
  out[ID] = sum;
}

KERNEL(sound_stride_over_tiles) {
  TILE;
  int sum = 0;
  for (int at = ID; at < n * 256; at += 256) {
    tile[ID] = in[at];
    SYNC;
    sum += tile[ID / 2];
    SYNC;
  }
  out[ID] = sum;
}

KERNEL(sound_stride_of_the_size) {
  TILE;
  int sum = 0, end = n * SIZE;
  for (int at = ID; at < end; at += SIZE) {
    tile[ID] = in[at];
    SYNC;
    sum ^= tile[0];
    SYNC;
  }
  out[ID] = sum;
}

KERNEL(sound_flag_tested_twice) {
  TILE;
  if (m && ID == 0) tile[0] = in[0];
  if (m) SYNC;
  out[ID] = tile[0];
}

KERNEL(sound_mode_tested_twice) {
  TILE;
  if (ID < n && m == 2) tile[ID] = in[ID];
  else out[ID + 256] = 0;
  if (m > 1) SYNC;
  out[ID] = tile[1];
}

KERNEL(sound_leader_before_a_loop) {
  TILE;
  if (ID == 0 && n > 0) tile[0] = in[0];
  for (int k = 0; k < n; k++) {
    SYNC;
    out[k * 256 + ID] = tile[0];
  }
}

KERNEL(sound_shared_ticket) {
  SHARED int job;
  for (;;) {
    if (ID == 0) job = TICKET(in);
    SYNC;
    int mine = job;
    SYNC;
    if (mine >= n) break;
    out[mine * 256 + ID] = mine;
  }
}

KERNEL(sound_until_nothing_changes) {
  TILE;
  SHARED int changed;
  tile[ID] = in[ID];
  do {
    SYNC;
    if (ID == 0) changed = 0;
    SYNC;
    if (ID > 0 && tile[ID - 1] < tile[ID]) { tile[ID] = tile[ID - 1]; changed = 1; }
    SYNC;
  } while (changed);
  out[ID] = tile[ID];
}

KERNEL(sound_last_group_finishes) {
  SHARED int is_last;
  TILE;
  if (ID == 0) is_last = TICKET(in) == GROUPS - 1;
  SYNC;
  if (is_last) {
    tile[ID] = out[ID];
    SYNC;
    if (ID == 0) out[0] = tile[1] + tile[2];
  }
}

DEVICE int sound_helper_bound_of(int id, int count, GLOBAL int *log) { log[id] = id; return count / 2; }
KERNEL(sound_helper_bound) {
  int rounds = sound_helper_bound_of(ID, n, in);
  for (int k = 0; k < rounds; k++) SYNC;
  out[ID] = in[0];
}

KERNEL(sound_row_of_the_group) {
  TILE;
  int first = in[GROUP], last = in[GROUP + 1], sum = 0;
  if (first == last) return;
  for (int base = first; base < last; base += SIZE) {
    if (base + ID < last) tile[ID] = in[base + ID];
    SYNC;
    if (ID == 0) sum += tile[0];
    SYNC;
  }
  if (ID == 0) out[GROUP] = sum;
}

KERNEL(sound_always_inside) {
  TILE;
  if (ID < SIZE) { tile[ID] = in[ID]; SYNC; }
  out[ID] = tile[0];
}

KERNEL(sound_group_by_remainder) {
  TILE;
  unsigned at = GLOBAL_ID, start = at - at % SIZE;
  if (start < n) { tile[ID] = in[at]; SYNC; }
  out[at] = tile[0];
}

KERNEL(sound_items_left) {
  TILE;
  int sum = 0;
  for (int left = n, at = ID; left > 0; left -= 256, at += 256) {
    if (ID < left) tile[ID] = in[at];
    SYNC;
    if (ID >= left) continue;
    sum += tile[0];
  }
  out[ID] = sum;
}

KERNEL(sound_padded_data) {
  TILE;
  if (GLOBAL_ID >= n * SIZE) return;
  tile[ID] = in[GLOBAL_ID];
  SYNC;
  out[GLOBAL_ID] = tile[ID ^ 1];
}

KERNEL(sound_same_count_in_each_row) {
  TILE;
  int count = in[GLOBAL_ID]; // The host gives all threads of a group one count.
  for (int k = 0; k < count; k++) { tile[ID] = k; SYNC; }
  out[ID] = tile[0];
}

KERNEL(sound_break_for_all) {
  TILE;
  for (int k = 0; k < n; k++) {
    if (ID == k) tile[0] = in[k];
    SYNC;
    if (tile[0] < 0) break;
    if (ID > k) out[ID] -= tile[0];
    SYNC;
  }
}

KERNEL(faulty_odd_lanes) {
  TILE;
  if (ID & 1) { tile[ID] = in[ID]; SYNC; }
  out[ID] = tile[1];
}

KERNEL(faulty_first_wave) {
  TILE;
  tile[ID] = in[ID];
  SYNC;
  if (ID < 32) { tile[ID] += tile[ID + 32]; SYNC; tile[ID] += tile[ID + 16]; }
  SYNC;
  out[ID] = tile[0];
}

KERNEL(faulty_stride_to_any_end) {
  TILE;
  int sum = 0;
  for (int at = ID; at < n; at += SIZE) { tile[ID] = in[at]; SYNC; sum += tile[0]; SYNC; }
  out[ID] = sum;
}

KERNEL(faulty_stride_to_a_ragged_end) {
  TILE;
  int sum = 0;
  for (int at = ID; at < 1000; at += 256) { tile[ID] = in[at]; SYNC; sum += tile[0]; SYNC; }
  out[ID] = sum;
}

KERNEL(faulty_grid_stride) {
  TILE;
  for (int at = GLOBAL_ID; at < n; at += GROUPS * SIZE) { tile[ID] = in[at]; SYNC; out[at] = tile[ID ^ 1]; SYNC; }
  if (ID == 0) out[n] = tile[0];
}

KERNEL(faulty_own_row_length) {
  TILE;
  int sum = 0;
  for (int at = in[GLOBAL_ID]; at < in[GLOBAL_ID + 1]; at++) { tile[ID] = at; SYNC; sum += tile[0]; }
  out[GLOBAL_ID] = sum;
}

KERNEL(faulty_continue_past_it) {
  TILE;
  for (int k = 0; k < n; k++) {
    if (in[k * 256 + ID] == 0) continue;
    tile[ID] = k;
    SYNC;
    out[ID] += tile[0];
  }
}

KERNEL(faulty_count_of_an_earlier_loop) {
  TILE;
  int count = 0;
  for (int at = ID; at < n; at += 256) { tile[ID] = in[at]; count++; }
  for (int k = 0; k < count; k++) SYNC;
  SYNC;
  out[ID] = tile[0];
}

KERNEL(faulty_done_flag) {
  TILE;
  int is_done = 0, value = in[ID];
  while (!is_done) {
    tile[ID] = value;
    SYNC;
    value = value / 2 + tile[0] % 2;
    if (value < m) is_done = 1;
  }
  out[ID] = value;
}

KERNEL(faulty_own_ticket) {
  TILE;
  if (TICKET(in) == n) { tile[0] = 1; SYNC; }
  SYNC;
  out[ID] = tile[0];
}

DEVICE void faulty_helper_count_down(int count) { while (count-- > 0) SYNC; }
KERNEL(faulty_helper_count) {
  faulty_helper_count_down(ID / 64);
  SYNC;
  out[ID] = in[0];
}

KERNEL(faulty_flag_and_lane) {
  TILE;
  if (m) tile[ID] = in[ID];
  if (m && ID < n) SYNC;
  out[ID] = tile[0];
}

KERNEL(faulty_second_dimension) {
  TILE;
  if (ID_Y == 0) { tile[ID] = in[ID]; SYNC; } // In groups of 16 by 16.
  out[ID_Y * 16 + ID] = tile[ID];
}

KERNEL(faulty_triangle) {
  TILE;
  int sum = 0;
  for (int k = 0; k <= ID; k++) { SYNC; sum += tile[k]; tile[ID] = in[k]; }
  out[ID] = sum;
}

KERNEL(faulty_chunk_cut_short) {
  TILE;
  int first = ID * m, end = first + m < n ? first + m : n, sum = 0;
  for (int at = first; at < end; at++) { tile[ID] = in[at]; SYNC; sum += tile[0]; }
  out[ID] = sum;
}
