default Order dec

$include <vector.sail>
$include <generic_equality.sail>

type word = bits(64)

// A number of bits, below 64.
type width = bits(8)

// Sail's SMT back end and isla both cut a shift amount to the operand's width, and can then prove
// what is false. So only words are shifted, and only by words.
val shift_left = pure { _: "shift_bits_left" } : (word, word) -> word
val shift_right = pure { _: "shift_bits_right" } : (word, word) -> word

function shl(value : word, count : width) -> word = shift_left(value, sail_zero_extend(count, 64))

function shr(value : word, count : width) -> word = shift_right(value, sail_zero_extend(count, 64))

overload not = {not_bool}
overload operator - = {sub_bits}

function is_zero(value : word) -> bool = value == 0x0000_0000_0000_0000

function low_bits(value : word, count : width) -> word = value & not_vec(shl(0xffff_ffff_ffff_ffff, count))

function aligned_down(value : word, count : width) -> word = value & shl(0xffff_ffff_ffff_ffff, count)

function fits(value : word, count : width) -> bool = is_zero(shr(value, count))

function nibble(value : word, index : bits(4)) -> bits(4) = shr(value, 0b00 @ index @ 0b00)[3 .. 0]

// By the borrow. Without integers, the C build needs no library.
function at_most(left : width, right : width) -> bool = ((0b0 @ right) - (0b0 @ left))[8 .. 8] == 0b0
