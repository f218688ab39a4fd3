import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import tla2sany.semantic.ExprNode;
import tla2sany.semantic.ExprOrOpArgNode;
import tla2sany.semantic.FormalParamNode;
import tla2sany.semantic.LetInNode;
import tla2sany.semantic.LevelConstants;
import tla2sany.semantic.OpApplNode;
import tla2sany.semantic.OpDefNode;
import tla2sany.semantic.SemanticNode;
import tla2sany.semantic.StringNode;
import tla2sany.st.Location;
import tlc2.tool.ITool;
import tlc2.tool.TLCState;
import tlc2.util.Context;
import tlc2.value.impl.BoolValue;
import tlc2.value.impl.Value;

/**
 * Finds the false conjuncts that keep an action from being enabled, by following the parts of the
 * next-state relation that have the action's name as a string. It explains, and decides nothing.
 */
final class Guards {
    private final ITool tool;
    private final TLCState state;
    private final String action;
    private final Set<String> found = new LinkedHashSet<>();

    private Guards(ITool tool, TLCState state, String action) {
        this.tool = tool;
        this.state = state;
        this.action = action;
    }

    static String falseOnes(ITool tool, TLCState state, String next, String action) {
        Guards guards = new Guards(tool, state, action);
        guards.follow(Dialect.rootModule(tool).getOpDef(next).getBody(), Context.Empty, "");
        return guards.found.toString();
    }

    private void follow(SemanticNode node, Context context, String choices) {
        try {
            if (node instanceof LetInNode) {
                follow(((LetInNode) node).getBody(), context, choices);
            } else if (node instanceof OpApplNode && mentions(node, new HashSet<>())) {
                followApplication((OpApplNode) node, context, choices);
            }
        } catch (RuntimeException dependsOnTheNextState) {
            // What was found up to here stands.
        }
    }

    private void followApplication(OpApplNode node, Context context, String choices) {
        ExprOrOpArgNode[] parts = node.getArgs();
        switch (node.getOperator().getName().toString()) {
            case "$DisjList":
            case "\\lor":
                Arrays.stream(parts).forEach(part -> follow(part, context, choices));
                return;
            case "$ConjList":
            case "\\land":
                if (passes(node, context, choices)) {
                    Arrays.stream(parts).forEach(part -> follow(part, context, choices));
                }
                return;
            case "$IfThenElse":
                follow(parts[BoolValue.ValTrue.equals(value(parts[0], context)) ? 1 : 2], context, choices);
                return;
            case "$BoundedExists":
                choose(node, 0, 0, context, choices);
                return;
            default:
                OpDefNode definition = actionOf(node);
                if (definition != null) {
                    Context inner = context;
                    for (int i = 0; i < parts.length; i++) {
                        inner = inner.cons(definition.getParams()[i], value(parts[i], context));
                    }
                    follow(definition.getBody(), inner, choices);
                }
        }
    }

    /** Stops at the first false guard, as TLC does: later ones may have no value. */
    private boolean passes(OpApplNode conjunction, Context context, String choices) {
        for (ExprOrOpArgNode part : conjunction.getArgs()) {
            if (isConjunction(part)) {
                if (!passes((OpApplNode) part, context, choices)) {
                    return false;
                }
            } else if (part.getLevel() <= LevelConstants.VariableLevel && !mentions(part, new HashSet<>())
                    && BoolValue.ValFalse.equals(value(part, context))) {
                note(part, "false", choices);
                return false;
            }
        }
        return true;
    }

    private void choose(OpApplNode node, int bound, int symbol, Context context, String choices) {
        FormalParamNode[][] symbols = node.getBdedQuantSymbolLists();
        if (bound == symbols.length) {
            follow(node.getArgs()[0], context, choices);
        } else if (symbol == symbols[bound].length) {
            choose(node, bound + 1, 0, context, choices);
        } else if (!node.isBdedQuantATuple()[bound]) {
            ExprNode set = node.getBdedQuantBounds()[bound];
            FormalParamNode name = symbols[bound][symbol];
            if (Itf.elements(value(set, context)).isEmpty()) {
                note(set, "empty", choices);
            }
            for (Value element : Itf.elements(value(set, context))) {
                String chosen = choices + (choices.isEmpty() ? "" : ", ") + name.getName() + " = " + element;
                choose(node, bound, symbol + 1, context.cons(name, element), chosen);
            }
        }
    }

    private boolean mentions(SemanticNode node, Set<OpDefNode> seen) {
        if (node instanceof StringNode) {
            return ((StringNode) node).getRep().toString().equals(action);
        }
        OpDefNode definition = node instanceof OpApplNode ? actionOf((OpApplNode) node) : null;
        if (definition != null && seen.add(definition) && mentions(definition.getBody(), seen)) {
            return true;
        }
        SemanticNode[] children = node == null ? null : node.getChildren();
        return children != null && Arrays.stream(children).anyMatch(child -> mentions(child, seen));
    }

    private static OpDefNode actionOf(OpApplNode node) {
        OpDefNode definition = node.getOperator() instanceof OpDefNode ? (OpDefNode) node.getOperator() : null;
        return definition != null && definition.getBody() != null
                && definition.getBody().getLevel() == LevelConstants.ActionLevel ? definition : null;
    }

    private static boolean isConjunction(SemanticNode node) {
        return node instanceof OpApplNode
                && Set.of("$ConjList", "\\land").contains(((OpApplNode) node).getOperator().getName().toString());
    }

    private Value value(SemanticNode node, Context context) {
        return (Value) tool.eval(node, context, state);
    }

    private void note(SemanticNode node, String is, String choices) {
        Location at = node.getLocation();
        found.add(String.format("{\"module\":%s,\"from\":[%s,%s],\"to\":[%s,%s],\"is\":\"%s\",\"choices\":%s}",
                Itf.quote(at.source()), at.beginLine(), at.beginColumn(), at.endLine(), at.endColumn(), is,
                Itf.quote(choices)));
    }
}
