// The granule protection table: where its descriptors lie, and what they say.

type gpi = bits(4)

// Bit n says whether GPI n is valid. 0000 is "no access", and so are 0110 and 0111.
$[merged]
function valid_gpis(hardware : Hardware, gpccr : Gpccr) -> word = {
  let secure : bits(1) = if hardware.secure_el2 then 0b1 else 0b0;
  let from_1100 = 0b10 @ gpccr[NSO] @ 0b0;
  let from_1000 = 0b111 @ secure;
  let from_0100 = gpccr[NA7] @ gpccr[NA6] @ gpccr[NSP] @ gpccr[SA];
  sail_zero_extend(from_1100 @ from_1000 @ from_0100 @ 0b0001, 64)
}

function member(set : word, gpi : gpi) -> bits(1) = shr(set, 0x0 @ gpi)[0 .. 0]

function gpi_is_valid(hardware : Hardware, gpccr : Gpccr, gpi : gpi) -> bool =
  member(valid_gpis(hardware, gpccr), gpi) == 0b1

// Only "Non-secure only" looks at the state. No PE has the address spaces of 0100 and 0101.
function gpi_permits(gpi : gpi, state : State, pas : Pas) -> bool =
  match gpi {
    0b1000 => pas == PasSecure,
    0b1001 => pas == PasNonSecure,
    0b1010 => pas == PasRoot,
    0b1011 => pas == PasRealm,
    0b1101 => pas == PasNonSecure & (state == NonSecure | state == Root),
    0b1111 => true,
    _ => false,
  }

// The table is aligned to its size, and low bits of GPTBR_EL3 are ignored to that end.
$[merged]
function level0_address(gpccr : Gpccr, base : word, pa : word) -> word = {
  let last_offset = shl(shr(low_bits(0xffff_ffff_ffff_ffff, protected_bits(gpccr)), level0_bits(gpccr)), 0x03);
  (base & not_vec(last_offset)) | shl(shr(pa, level0_bits(gpccr)), 0x03)
}

function is_block(level0 : word) -> bool = level0[3 .. 0] == 0b0001

function is_table(level0 : word) -> bool = level0[3 .. 0] == 0b0011

function block_is_well_formed(level0 : word) -> bool = fits(level0, 0x08)

function table_address(level0 : word) -> word = aligned_down(level0, 0x04)

// A level-1 table has 4 bits for each granule, and is aligned to its size.
$[merged]
function table_is_well_formed(gpccr : Gpccr, level0 : word) -> bool = {
  let address_bits : width = if protected_bits(gpccr) == 0x38 then 0x38 else 0x34;
  let table_bits = (level0_bits(gpccr) - granule_bits(gpccr)) - 0x01;
  fits(level0, address_bits) & is_zero(low_bits(table_address(level0), table_bits))
}

function level1_address(gpccr : Gpccr, level0 : word, pa : word) -> word =
  table_address(level0) | shl(shr(low_bits(pa, level0_bits(gpccr)), granule_bits(gpccr) + 0x04), 0x03)

function is_contiguous(level1 : word) -> bool = level1[3 .. 0] == 0b0001

// 0 if the descriptor is malformed.
function contiguous_bits(level1 : word) -> width =
  if not(fits(level1, 0x0a))
  then 0x00
  else match level1[9 .. 8] {
    0b01 => 0x15, // 2 MB
    0b10 => 0x19, // 32 MB
    0b11 => 0x1d, // 512 MB
    _ => 0x00,
  }

function granule_index(gpccr : Gpccr, pa : word) -> bits(4) = shr(pa, granule_bits(gpccr))[3 .. 0]

function four_members(set : word, gpis : bits(16)) -> bits(1) =
  member(set, gpis[3 .. 0]) & member(set, gpis[7 .. 4]) & member(set, gpis[11 .. 8]) & member(set, gpis[15 .. 12])

function every_gpi_is_valid(hardware : Hardware, gpccr : Gpccr, level1 : word) -> bool = {
  let set = valid_gpis(hardware, gpccr);
  let low = four_members(set, level1[15 .. 0]) & four_members(set, level1[31 .. 16]);
  (low & four_members(set, level1[47 .. 32]) & four_members(set, level1[63 .. 48])) == 0b1
}
