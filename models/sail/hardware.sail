
// A physical address space.
enum Pas = { PasSecure, PasNonSecure, PasRoot, PasRealm }

enum State = { Secure, NonSecure, Root, Realm }

// What the architecture leaves to an implementation.
struct Hardware = {
  pa_bits : width,
  gpc2 : bool,
  gpc3 : bool,
  gdi : bool,
  secure_el2 : bool,
  // Whether a reserved GPI spoils a whole Granules descriptor, as the manual says, or one granule.
  checks_every_gpi : bool,
  // Whether PAN takes a reserved PIRE0 value for one that gives EL0 access.
  pan_on_reserved : bool,
  // Whether EPAN overlooks EL0 execution that the page's address space forbids anyway.
  epan_heeds_space : bool,
}

$[merged]
function own_space(state : State) -> Pas =
  match state {
    Secure => PasSecure,
    NonSecure => PasNonSecure,
    Root => PasRoot,
    Realm => PasRealm,
  }

$[merged]
function can_issue(state : State, pas : Pas) -> bool = state == Root | pas == PasNonSecure | pas == own_space(state)
