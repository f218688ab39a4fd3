// GPCBW_EL3: the bypass window, which repeats at every multiple of its stride.

bitfield Gpcbw : bits(64) = {
  BWSIZE : 39..37,
  BWSTRIDE : 36..32,
  BWADDR : 25..0,
}

struct Window = {base : word, size_bits : width, stride_bits : width}

function window_of(gpcbw : word) -> Window = {
  let fields = Mk_Gpcbw(gpcbw);
  struct {
    base = shl(sail_zero_extend(fields[BWADDR], 64), 0x1e),
    size_bits = 0x1e + (0b00000 @ fields[BWSIZE]),
    stride_bits = 0x28 + (0b000 @ fields[BWSTRIDE]),
  }
}

$[merged]
function window_is_valid(gpcbw : word) -> bool = {
  let size_exists : bool = match Mk_Gpcbw(gpcbw)[BWSIZE] {
    0b000 => true, // 1 GB
    0b001 => true, // 2 GB
    0b010 => true, // 4 GB
    0b100 => true, // 16 GB
    0b110 => true, // 64 GB
    _ => false,
  };
  let stride_exists : bool = match Mk_Gpcbw(gpcbw)[BWSTRIDE] {
    0b00000 => true, // 1 TB
    0b00010 => true, // 4 TB
    0b00100 => true, // 16 TB
    0b00110 => true, // 64 TB
    0b00111 => true, // 128 TB
    0b01000 => true, // 256 TB
    0b01001 => true, // 512 TB
    0b01010 => true, // 1 PB
    0b10000 => true, // all addresses, so no repeats
    _ => false,
  };
  let window = window_of(gpcbw);
  size_exists & stride_exists & is_zero(low_bits(window.base, window.size_bits)) & fits(window.base, window.stride_bits)
}

function in_window(gpcbw : word, pa : word) -> bool = {
  let window = window_of(gpcbw);
  aligned_down(low_bits(pa, window.stride_bits), window.size_bits) == window.base
}
