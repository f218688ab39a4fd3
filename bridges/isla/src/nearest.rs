//! The input of one path that lies nearest to a typical one. Every scalar is handled as bits.

use isla_lib::bitvector::{b64::B64, BV};
use isla_lib::ir::{EnumMember, Name, SharedState, Ty, Val};
use isla_lib::smt::smtlib::{bits64, Def, Exp};
use isla_lib::smt::{Model, Solver};
use isla_lib::zencode;

use crate::Outcome;

const ENUM_WIDTH: u32 = 8;

/// A scalar within an argument or a result, under its dotted name.
pub struct Leaf {
    pub name: String,
    bits: Exp,
    width: u32,
}

fn equal(left: Exp, right: Exp) -> Exp {
    Exp::Eq(Box::new(left), Box::new(right))
}

fn choice(condition: Exp, yes: Exp, no: Exp) -> Exp {
    Exp::Ite(Box::new(condition), Box::new(yes), Box::new(no))
}

pub fn leaves(
    name: String,
    kind: &Ty<Name>,
    value: &Val<B64>,
    shared: &SharedState<B64>,
    solver: &mut Solver<B64>,
) -> Outcome<Vec<Leaf>> {
    let (bits, width) = match (kind, value) {
        (Ty::Struct(record), Val::Struct(fields)) => {
            let mut found = vec![];
            for (field, inner) in fields {
                let dotted = format!("{name}.{}", zencode::decode(shared.symtab.to_str(*field)));
                found.extend(leaves(
                    dotted,
                    &shared.structs[record][field],
                    inner,
                    shared,
                    solver,
                )?);
            }
            return Ok(found);
        }
        (Ty::Bits(width), Val::Bits(bits)) => (bits64(bits.lower_u64(), *width), *width),
        (Ty::Bits(width), Val::Symbolic(symbol)) => (Exp::Var(*symbol), *width),
        (Ty::Bool, Val::Bool(truth)) => (bits64(*truth as u64, 1), 1),
        (Ty::Bool, Val::Symbolic(symbol)) => {
            (choice(Exp::Var(*symbol), bits64(1, 1), bits64(0, 1)), 1)
        }
        (Ty::Enum(_), Val::Enum(known)) => (bits64(known.member as u64, ENUM_WIDTH), ENUM_WIDTH),
        (Ty::Enum(enumeration), Val::Symbolic(symbol)) => {
            let size = shared.enums[enumeration].len();
            let enum_id = solver.get_enum(size);
            let position = (1..size).fold(bits64(0, ENUM_WIDTH), |otherwise, member| {
                let is = equal(Exp::Var(*symbol), Exp::Enum(EnumMember { enum_id, member }));
                choice(is, bits64(member as u64, ENUM_WIDTH), otherwise)
            });
            (position, ENUM_WIDTH)
        }
        _ => return Err(format!("{name} is {value:?}, not bits, a bool or an enum").into()),
    };
    Ok(vec![Leaf { name, bits, width }])
}

impl Leaf {
    pub fn is(&self, number: u64) -> Exp {
        equal(self.bits.clone(), bits64(number, self.width))
    }

    /// The same, as one wish for each bit from the top.
    pub fn has_bits(&self, number: u64) -> impl Iterator<Item = Exp> + '_ {
        (0..self.width).rev().map(move |bit| {
            equal(Exp::Extract(bit, bit, Box::new(self.bits.clone())), bits64(number >> bit & 1, 1))
        })
    }
}

fn conjunction(wishes: &[Exp]) -> Exp {
    match wishes {
        [] => Exp::Bool(true),
        [only] => only.clone(),
        _ => {
            let (earlier, later) = wishes.split_at(wishes.len() / 2);
            Exp::And(Box::new(conjunction(earlier)), Box::new(conjunction(later)))
        }
    }
}

/// Asserts the wishes if the path allows them all, and says whether it does.
pub fn grant_all(solver: &mut Solver<B64>, wishes: &[Exp]) -> Outcome<bool> {
    let all = conjunction(wishes);
    let possible = solver.check_sat_with(&all).is_sat()?;
    if possible {
        solver.add(Def::Assert(all));
    }
    Ok(possible)
}

/// As if each wish were granted in turn where the path allows, but in few calls when most are.
pub fn grant_most(solver: &mut Solver<B64>, wishes: &[Exp]) -> Outcome<()> {
    if grant_all(solver, wishes)? {
        return Ok(());
    }
    if let [only] = wishes {
        solver.add(Def::Assert(Exp::Not(Box::new(only.clone()))));
        return Ok(());
    }
    let (earlier, later) = wishes.split_at(wishes.len() / 2);
    grant_most(solver, earlier)?;
    grant_most(solver, later)
}

/// `NAME=HEX` for each leaf.
pub fn values<'a>(
    solver: &mut Solver<B64>,
    leaves: impl Iterator<Item = &'a Leaf>,
) -> Outcome<String> {
    if !solver.check_sat().is_sat()? {
        return Err("a path has no input".into());
    }
    let mut model = Model::new(solver);
    let mut pairs = vec![];
    for Leaf { name, bits, .. } in leaves {
        match model.get_exp(bits)? {
            Some(Exp::Bits64(number)) => pairs.push(format!("{name}={:x}", number.lower_u64())),
            _ => return Err(format!("the input does not determine {name}").into()),
        }
    }
    Ok(pairs.join(" "))
}
