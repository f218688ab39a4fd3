import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import tla2sany.semantic.ModuleNode;
import tla2sany.semantic.OpApplNode;
import tla2sany.semantic.SemanticNode;

/** How a model uses the constants that are said to limit the length of a behaviour. */
final class Limits {
    private static final Set<String> COMPARISONS = Set.of("<", ">", "\\leq", "\\geq", "=", "/=");

    /** Those that it does more with than compare: they are sizes, and must stay as they are. */
    final Set<String> sizes = new HashSet<>();
    /** What is compared with a limit, and is in no invariant. Such a variable tells no two states apart. */
    final Set<String> counters = new HashSet<>();

    Limits(ModuleNode root, Brief brief) {
        Set<SemanticNode> compared = new HashSet<>();
        List<SemanticNode> expressions = Syntax.expressions(root);
        for (SemanticNode node : expressions) {
            for (int side = 0; side < 2 && COMPARISONS.contains(Syntax.operator(node)); side++) {
                SemanticNode[] operands = Syntax.operands(node);
                if (brief.limits.contains(Syntax.operator(operands[side]))) {
                    compared.add(operands[side]);
                    counters.add(Syntax.operator(operands[1 - side]));
                }
            }
        }
        Set<Object> constants = new HashSet<>(Arrays.asList(root.getConstantDecls()));
        for (SemanticNode node : expressions) {
            if (brief.limits.contains(Syntax.operator(node)) && !compared.contains(node) && constants.contains(((OpApplNode) node).getOperator())) {
                sizes.add(Syntax.operator(node));
            }
        }
        SemanticNode[] invariants = brief.everyInvariant().stream().map(root::getOpDef).toArray(SemanticNode[]::new);
        counters.removeAll(Syntax.reachedFrom(invariants).stream().map(Syntax::operator).collect(Collectors.toSet()));
    }
}
