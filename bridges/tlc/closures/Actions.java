import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import tla2sany.semantic.OpApplNode;
import tla2sany.semantic.SemanticNode;

/** Compiles an action, or with a primed scope an initial predicate. It gives variables their values where TLC does. */
final class Actions {
    /** Which members of a set an existential quantifier tries. */
    interface Chooser {
        void each(Datum[] members, Consumer<Datum> trial);
    }

    private final Expressions compiler;
    private final Symbols symbols;
    private final Chooser chooser;

    Actions(Expressions compiler, Chooser chooser) {
        this.compiler = compiler;
        this.symbols = compiler.symbols;
        this.chooser = chooser;
    }

    Code.Action action(SemanticNode node, Scope scope) {
        try {
            // TLC finds a step for each way to satisfy even a guard, and the way may choose its label.
            boolean isGuard = !scope.readsNextState(node) && !Syntax.uses(node, "Announce");
            return isGuard ? guard(node, scope) : compiled(node, scope);
        } catch (Datum.Unsupported what) {
            return (frame, then) -> Expressions.unsupported(what).run(frame);
        }
    }

    private Code.Action guard(SemanticNode node, Scope scope) {
        Code.Test test = compiler.formulas.test(node, scope);
        return (frame, then) -> {
            if (test.holds(frame)) {
                then.run();
            }
        };
    }

    private Code.Action[] actions(SemanticNode[] nodes, Scope scope) {
        return Arrays.stream(nodes).map(node -> action(node, scope)).toArray(Code.Action[]::new);
    }

    private Code.Action compiled(SemanticNode node, Scope scope) {
        Symbols.Expansion expansion = symbols.expanded(node, scope);
        if (expansion != null) {
            Code.Action body = action(expansion.node, expansion.scope);
            int[] slots = expansion.slots();
            return slots.length == 0 ? body : (frame, then) -> {
                Symbols.clear(frame, slots);
                body.run(frame, then);
            };
        }
        SemanticNode[] parts = node instanceof OpApplNode ? Syntax.operands(node) : null;
        switch (symbols.builtIn(node, scope)) {
            case "$ConjList":
            case "\\land":
                return all(Arrays.asList(actions(parts, scope)));
            case "$DisjList":
            case "\\lor":
                return any(actions(parts, scope));
            case "$IfThenElse":
            case "$Case":
                Choice choice = new Choice(compiler, node, scope);
                Code.Action[] arms = actions(choice.arms, scope);
                return (frame, then) -> arms[choice.made(frame)].run(frame, then);
            case "=>":
                return implication(compiler.formulas.test(parts[0], scope), action(parts[1], scope));
            case "$BoundedExists":
                return some(node, scope);
            case "$BoundedForall":
                return every(node, scope);
            case "UNCHANGED":
                return unchanged(parts[0], scope);
            case "$SquareAct":
                return any(new Code.Action[] {action(parts[0], scope), unchanged(parts[1], scope)});
            case "=":
            case "\\in":
                int target = variable(parts[0], scope);
                return target < 0 ? guard(node, scope) : assignment(target, compiler.value(parts[1], scope), Syntax.operator(node).equals("="));
            default:
                return guard(node, scope);
        }
    }

    private static Code.Action all(List<Code.Action> parts) {
        if (parts.size() < 2) {
            return parts.isEmpty() ? (frame, then) -> then.run() : parts.get(0);
        }
        Code.Action first = parts.get(0);
        Code.Action rest = all(parts.subList(1, parts.size()));
        return (frame, then) -> first.run(frame, () -> rest.run(frame, then));
    }

    private Code.Action any(Code.Action[] parts) {
        return (frame, then) -> {
            Operator.Argument announced = compiler.announced;
            for (Code.Action part : parts) {
                compiler.announced = announced;
                part.run(frame, then);
            }
        };
    }

    private static Code.Action implication(Code.Test condition, Code.Action consequence) {
        return (frame, then) -> {
            if (condition.holds(frame)) {
                consequence.run(frame, then);
            } else {
                then.run();
            }
        };
    }

    private Code.Action some(SemanticNode node, Scope scope) {
        Binder binder = new Binder(compiler, node, scope);
        Code.Action action = action(Syntax.operands(node)[0], binder.scope);
        for (int i = binder.sets.length - 1; i >= 0; i--) {
            Code.Action body = action;
            Code set = binder.sets[i];
            int slot = binder.slots[i];
            action = (frame, then) -> chooser.each(set.run(frame).items(), member -> {
                frame[slot] = member;
                body.run(frame, then);
            });
        }
        return action;
    }

    /** Each conjunct has a frame of its own, since the earlier ones are returned to. */
    private Code.Action every(SemanticNode node, Scope scope) {
        Binder binder = new Binder(compiler, node, scope);
        Code.Action body = action(Syntax.operands(node)[0], binder.scope);
        return (frame, then) -> {
            List<Code.Action> conjuncts = new ArrayList<>();
            binder.any(frame, () -> {
                Object[] own = frame.clone();
                return !conjuncts.add((unused, rest) -> body.run(own, rest));
            });
            all(conjuncts).run(frame, then);
        };
    }

    /** The index of the primed variable that a node stands for, or -1. */
    private int variable(SemanticNode node, Scope scope) {
        if (symbols.builtIn(node, scope).equals("'")) {
            return variable(Syntax.operands(node)[0], scope.primed(true));
        }
        Symbols.Expansion expansion = node instanceof OpApplNode && Syntax.operands(node).length == 0 ? symbols.expanded(node, scope) : null;
        if (expansion != null) {
            return variable(expansion.node, expansion.scope);
        }
        return scope.isPrimed ? symbols.variables.indexOf(symbols.operator(node, scope)) : -1;
    }

    private Code.Action unchanged(SemanticNode node, Scope scope) {
        int target = variable(node, scope.primed(true));
        if (target >= 0) {
            return assignment(target, frame -> compiler.state[target], true);
        }
        if (symbols.builtIn(node, scope).equals("$Tuple")) {
            return all(Arrays.asList(Arrays.stream(Syntax.operands(node)).map(part -> unchanged(part, scope)).toArray(Code.Action[]::new)));
        }
        Symbols.Expansion expansion = node instanceof OpApplNode && Syntax.operands(node).length == 0 ? symbols.expanded(node, scope) : null;
        if (expansion != null) {
            return unchanged(expansion.node, expansion.scope);
        }
        Code before = compiler.value(node, scope);
        Code after = compiler.value(node, scope.primed(true));
        return (frame, then) -> {
            if (before.run(frame).id == after.run(frame).id) {
                then.run();
            }
        };
    }

    private Code.Action assignment(int target, Code right, boolean isEquation) {
        return (frame, then) -> {
            Datum value = right.run(frame);
            Datum[] next = compiler.next;
            if (next[target] != null) {
                if (isEquation ? next[target].id == value.id : Datum.search(value.items(), next[target].id) >= 0) {
                    then.run();
                }
                return;
            }
            try {
                if (isEquation) {
                    next[target] = value;
                    then.run();
                } else {
                    chooser.each(value.items(), member -> {
                        next[target] = member;
                        then.run();
                    });
                }
            } finally {
                next[target] = null;
            }
        };
    }
}
