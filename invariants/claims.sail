// A property is a function to a Claim. `arch prove` shows that its premise implies its conclusion
// for all arguments. With `twin` true it must be false, which shows that the proof could fail.

struct Claim = {premise : bool, conclusion : bool}

function claim(premise : bool, conclusion : bool) -> Claim = struct { premise = premise, conclusion = conclusion }

$include "granules.sail"
$include "pages.sail"
$include "pointers.sail"
