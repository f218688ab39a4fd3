import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import tla2sany.semantic.ModuleNode;
import tla2sany.semantic.OpApplNode;
import tla2sany.semantic.SemanticNode;

/**
 * Finds the constructs on which a TLC can miss a violation: a function constructor that
 * TLCEval does not force (tlaplus issues 1145 and 1302), and ENABLED (issue 725).
 */
final class Lint {
    private static final Map<String, String> UNSOUND = Map.of(
            "$FcnConstructor", "function", "$NonRecursiveFcnSpec", "function", "$RecursiveFcnSpec", "function",
            "ENABLED", "enabled", "$WF", "enabled", "$SF", "enabled");

    private Lint() {}

    static String findings(ModuleNode root) {
        List<SemanticNode> expressions = Syntax.expressions(root);
        Set<SemanticNode> forced = Collections.newSetFromMap(new IdentityHashMap<>());
        for (SemanticNode node : expressions) {
            if (Syntax.operator(node).equals("TLCEval")) {
                Collections.addAll(forced, ((OpApplNode) node).getArgs());
            }
        }
        StringJoiner findings = new StringJoiner(",", "[", "]");
        for (SemanticNode node : expressions) {
            String construct = UNSOUND.get(Syntax.operator(node));
            if (construct != null && !(construct.equals("function") && forced.contains(node))) {
                findings.add(Syntax.finding(node, construct, Syntax.operator(node)));
            }
        }
        return findings.toString();
    }
}
