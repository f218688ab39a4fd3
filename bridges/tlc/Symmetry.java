import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import tla2sany.semantic.ExprNode;
import tla2sany.semantic.LevelConstants;
import tla2sany.semantic.OpApplNode;
import tla2sany.semantic.OpDeclNode;
import tla2sany.semantic.OpDefNode;
import tla2sany.semantic.SemanticNode;
import tlc2.tool.ITool;
import tlc2.tool.TLCState;
import tlc2.util.Context;
import tlc2.value.impl.ModelValue;
import tlc2.value.impl.Value;

/**
 * Works out which names are interchangeable. Two are if they differ only in their trailing digits,
 * and swapping them changes no constant expression that a step or an invariant uses. So a model
 * that singles out a granule is still searched in full. Initial states may single out any.
 */
final class Symmetry {
    // These can tell any two names apart. The project's own modules do not use them so.
    private static final Set<String> ORDERING = Set.of("$BoundedChoose", "$UnboundedChoose", "ToString", "Digest");
    private static final Set<String> OWN_MODULES = Set.of(System.getProperty("realmcheck.own", "").split(","));

    static Supplier<ITool> loaded = Extent::tool;

    private final ITool tool = loaded.get();
    private final ModelValue[] names = ModelValue.mvs;
    private final List<Value> constants = new ArrayList<>();
    private final Set<SemanticNode> visited = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Map<SemanticNode, Boolean> naming = new IdentityHashMap<>();
    private boolean isOrdered;

    private Symmetry() {}

    /** For each model value, a number that is equal for interchangeable ones. */
    static long[] kinds() {
        Symmetry symmetry = new Symmetry();
        Arrays.stream(symmetry.tool.getActions()).forEach(action -> symmetry.visit(action.pred));
        Arrays.stream(symmetry.tool.getInvariants()).forEach(invariant -> symmetry.visit(invariant.pred));
        symmetry.visit(Dialect.rootModule(symmetry.tool).getOpDef("RealmcheckGoal"));
        long[] kinds = new long[symmetry.names.length];
        for (int i = 0; i < kinds.length; i++) {
            int like = 0;
            while (like < i && !symmetry.areInterchangeable(like, i)) {
                like++;
            }
            kinds[i] = like < i ? kinds[like] : symmetry.names[i].toString().hashCode();
        }
        return kinds;
    }

    private boolean areInterchangeable(int first, int second) {
        if (isOrdered || !stem(first).equals(stem(second))) {
            return false;
        }
        ModelValue[] images = names.clone();
        images[first] = names[second];
        images[second] = names[first];
        return constants.stream().allMatch(value -> value.equals(value.permute(new Permutation(images))));
    }

    private String stem(int name) {
        return names[name].toString().replaceAll("\\d+$", "");
    }

    private void visit(SemanticNode node) {
        if (node == null || !visited.add(node)) {
            return;
        }
        if (node instanceof ExprNode && ((ExprNode) node).getLevel() == LevelConstants.ConstantLevel && usesNames(node)) {
            Value value = valueOf(node);
            if (value != null) {
                constants.add(value);
                return;
            }
        }
        isOrdered |= ORDERING.contains(Syntax.operator(node)) && OWN_MODULES.contains(node.getLocation().source());
        Syntax.parts(node).forEach(this::visit);
        // A constant with parameters has no value, but the operator that stands for it has a body.
        visit(replacementOf(node));
    }

    private OpDefNode replacementOf(SemanticNode node) {
        boolean isDeclared = node instanceof OpApplNode && ((OpApplNode) node).getOperator() instanceof OpDeclNode;
        Object replacement = isDeclared ? tool.lookup(((OpApplNode) node).getOperator()) : null;
        return replacement instanceof OpDefNode ? (OpDefNode) replacement : null;
    }

    /** Whether it rests on a constant that has a name in it. Only then is it worth evaluating. */
    private boolean usesNames(SemanticNode node) {
        if (naming.putIfAbsent(node, false) == null) {
            boolean isConstant = node instanceof OpApplNode && ((OpApplNode) node).getOperator() instanceof OpDeclNode
                    && ((ExprNode) node).getLevel() == LevelConstants.ConstantLevel;
            naming.put(node, isConstant ? hasName(valueOf(node)) : Syntax.parts(node).stream().anyMatch(this::usesNames));
        }
        return naming.get(node);
    }

    private boolean hasName(Value value) {
        String text = value == null ? "" : Itf.encode(value);
        return Arrays.stream(names).anyMatch(name -> text.contains(Itf.encode(name)));
    }

    /** Null if it has a parameter or a bound variable in it, or cannot be enumerated. */
    private Value valueOf(SemanticNode node) {
        try {
            Value value = (Value) tool.eval(node, Context.Empty, TLCState.Empty);
            value.fingerPrint(0);
            return value;
        } catch (RuntimeException hasNoValue) {
            return null;
        }
    }
}
