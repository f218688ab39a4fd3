// The fields of a stage-1 block or page descriptor.

$[merged]
function pi_index(wide : bool, low : word, high : word) -> bits(4) =
  if wide then high[54 .. 51] else low[54 .. 53] @ low[51 .. 51] @ low[6 .. 6]

$[merged]
function po_index(wide : bool, low : word, high : word) -> bits(4) =
  if wide then high[60 .. 57] else 0b0 @ low[62 .. 60]

$[fmt skip]
$[merged]
function space_of_root(hardware : Hardware, nse : bool, ns : bool) -> Pas =
  if nse then (if ns then PasRealm else PasRoot)
  else if ns | not(hardware.secure_el2) then PasNonSecure
  else PasSecure

$[merged]
function output_space(hardware : Hardware, query : Stage1Query, controls : Controls) -> Pas = {
  let ns = (if controls.wide then query.descriptor_high[63 .. 63] else query.descriptor[5 .. 5]) == 0b1;
  let nse = query.descriptor[11 .. 11] == 0b1;
  match controls.state {
    NonSecure => PasNonSecure,
    Secure => if ns | query.table[4 .. 4] == 0b1 then PasNonSecure else PasSecure,
    // A Realm's own stage 1 has no say.
    Realm => if ns & not(query.regime == El10) then PasNonSecure else PasRealm,
    Root => space_of_root(hardware, nse, ns),
  }
}

$[merged]
function final_space(query : Stage1Query, after_stage1 : Pas) -> Pas =
  if query.regime == El10 & query.stage2_non_secure then PasNonSecure else after_stage1
