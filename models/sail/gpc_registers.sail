// GPCCR_EL3 and GPTBR_EL3.

bitfield Gpccr : bits(64) = {
  GPCBW : 29,
  NA7 : 28,
  NA6 : 27,
  NSP : 26,
  SA : 25,
  APPSAA : 24,
  L0GPTSZ : 23..20,
  NSO : 19,
  GPC : 16,
  PGS : 15..14,
  SH : 13..12,
  CACHING : 11..8,
  SPAD : 7,
  NSPAD : 6,
  RLPAD : 5,
  PPS : 3..0,
}

// The bits of a feature that is not implemented read as zero.
$[merged]
function implemented_gpccr(hardware : Hardware, written : word) -> word = {
  let none : word = 0x0000_0000_0000_0000;
  let gpc2 : word = if hardware.gpc2 then 0x0000_0000_0108_00e0 else none;
  let gpc3 : word = if hardware.gpc3 then 0x0000_0000_2000_0008 else none;
  let gdi : word = if hardware.gdi then 0x0000_0000_1e00_0000 else none;
  written & (0x0000_0000_00f3_ff07 | gpc2 | gpc3 | gdi)
}

// Each of the three sizes is 0 for a reserved encoding.
$[merged]
function protected_bits(gpccr : Gpccr) -> width =
  match gpccr[PPS] {
    0x0 => 0x20, // 32
    0x1 => 0x24, // 36
    0x2 => 0x28, // 40
    0x3 => 0x2a, // 42
    0x4 => 0x2c, // 44
    0x5 => 0x30, // 48
    0x6 => 0x34, // 52
    0x7 => 0x38, // 56
    0x8 => 0x2e, // 46
    0x9 => 0x2f, // 47
    _ => 0x00,
  }

$[merged]
function level0_bits(gpccr : Gpccr) -> width =
  match gpccr[L0GPTSZ] {
    0x0 => 0x1e, // 1 GB
    0x4 => 0x22, // 16 GB
    0x6 => 0x24, // 64 GB
    0x9 => 0x27, // 512 GB
    _ => 0x00,
  }

$[merged]
function granule_bits(gpccr : Gpccr) -> width =
  match gpccr[PGS] {
    0b00 => 0x0c, // 4 KB
    0b01 => 0x10, // 64 KB
    0b10 => 0x0e, // 16 KB
    _ => 0x00,
  }

$[merged]
function size_is_valid(hardware : Hardware, gpccr : Gpccr) -> bool = {
  let size = protected_bits(gpccr);
  size != 0x00 & (size != 0x38 | hardware.gpc3) & at_most(size, hardware.pa_bits)
}

// Non-cacheable reads of the table must be outer shareable.
$[merged]
function attributes_are_valid(gpccr : Gpccr) -> bool = gpccr[SH] != 0b01 & (gpccr[CACHING] != 0x0 | gpccr[SH] == 0b10)

$[merged]
function space_is_disabled(gpccr : Gpccr, pas : Pas) -> bool =
  match pas {
    PasSecure => gpccr[SPAD] == 0b1,
    PasNonSecure => gpccr[NSPAD] == 0b1,
    PasRealm => gpccr[RLPAD] == 0b1,
    PasRoot => false,
  }

$[merged]
function level0_base(hardware : Hardware, gptbr : word) -> word = {
  let top : bits(4) = if hardware.gpc3 then gptbr[43 .. 40] else 0x0;
  0x00 @ top @ gptbr[39 .. 0] @ 0x000
}
