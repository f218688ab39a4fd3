
// What the hardware permits. Every function is pure, and every value has a fixed width.
//
// isla makes one expression of a `merged` function, so that a decoding table is not a path for each
// row. A chain of `else if` is kept from the formatter, which would indent each link further: with
// braces, guards or early returns in its place, Sail's SMT back end does not finish.
$include "prelude.sail"
$include "hardware.sail"
$include "gpc_registers.sail"
$include "window.sail"
$include "gpt_format.sail"
$include "gpc.sail"
$include "stage1_controls.sail"
$include "descriptor.sail"
$include "rights.sail"
$include "permissions.sail"
$include "access.sail"
