// NanoZone's two macros for code-pointer integrity (Figure 9 of its paper), register by register.
// They are software, so model.sail leaves them out.

enum StoreKind = { OtherInstruction, Stlur, Gcsstr, Gcssttr }

// It stores register `data` at register `base` plus `offset`.
struct StoreInstruction = {kind : StoreKind, data : bits(5), base : bits(5), offset : word}

// The figure gives its GCS store as a number. Three stores of 64 bits share that number's top bits.
$[fmt skip]
function store_kind(instruction : bits(32)) -> StoreKind =
  if instruction[31 .. 21] != 0b11011001000 then OtherInstruction
  else if instruction[11 .. 10] == 0b00 then Stlur
  else if instruction[20 .. 10] == 0b11111000011 then Gcsstr
  else if instruction[20 .. 10] == 0b11111000111 then Gcssttr
  else OtherInstruction

function decode_store(instruction : bits(32)) -> StoreInstruction = {
  let kind = store_kind(instruction);
  let immediate : bits(9) = if kind == Stlur then instruction[20 .. 12] else 0b000000000;
  let sign : word = if immediate[8 .. 8] == 0b1 then 0xffff_ffff_ffff_fe00 else 0x0000_0000_0000_0000;
  struct {
    kind = kind,
    data = instruction[4 .. 0],
    base = instruction[9 .. 5],
    offset = sign | sail_zero_extend(immediate, 64),
  }
}

function access_of(kind : StoreKind) -> Access = if kind == Stlur then Store else GcsStore

// TPIDRRO_EL0, and PIM_SIZE, to which the paper gives no value.
struct Pim = {base : word, size : word}

// Nor has PTR_MASK one. This clears the "high bits" that the figure then fills.
function without_index(pointer : word) -> word = pointer & 0x0000_ffff_ffff_ffff

// `b.hs` is not taken after `cmp`.
function is_lower(left : word, right : word) -> bool =
  ((not_vec(left) & right) | (not_vec(xor_vec(left, right)) & (left - right)))[63 .. 63] == 0b1

// Unless it aborts, backup_ptr stores `saved` at `slot`, `next_free` at PIM[0], and `published` at x2.
struct Backup = {aborts : bool, slot : word, saved : word, next_free : word, published : word}

// `free` is what PIM[0] holds. Both stores are taken to be the GCSSTR x1, [x0] that their comments name.
// As printed, line 15 overwrites x1 before line 19 reads it. `repaired` keeps the function's address.
function backup_ptr(pim : Pim, free : word, x1 : word, repaired : bool) -> Backup = {
  let x4 = shr(free - pim.base, 0x03);
  let x0 = free + 0x0000_0000_0000_0008;
  let x5 = without_index(if repaired then x1 else x0);
  struct {
    aborts = not(is_lower(x4, pim.size)),
    slot = free,
    saved = x1,
    next_free = x0,
    published = x4[14 .. 7] @ x5[55 .. 55] @ x4[6 .. 0] @ x5[47 .. 0],
  }
}

// Within bounds, check_call reads `slot`. If it passes, the program calls `target`.
struct Check = {in_bounds : bool, slot : word, passes : bool, target : word}

// `golden` is what that read gives.
function check_call(pim : Pim, x2 : word, golden : word) -> Check = {
  let x1 = without_index(x2);
  let x4 = sail_zero_extend(x2[54 .. 48], 64) | shl(sail_zero_extend(x2[63 .. 56], 64), 0x07);
  let in_bounds = is_lower(x4, pim.size);
  struct { in_bounds = in_bounds, slot = pim.base + shl(x4, 0x03), passes = in_bounds & x1 == golden, target = x1 }
}
