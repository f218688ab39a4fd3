import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import tla2sany.semantic.ModuleNode;
import tla2sany.semantic.OpApplNode;
import tla2sany.semantic.SemanticNode;
import tla2sany.semantic.StringNode;
import tlc2.value.impl.BoolValue;
import tlc2.value.impl.StringValue;
import tlc2.value.impl.Value;

/** TLC's override for Safeguards.tla. It notes the names that a model uses, since one may be misspelt. */
public final class Safeguards {
    private static final Set<String> asked = ConcurrentHashMap.newKeySet();

    private Safeguards() {}

    public static Value SafeguardIsAsked(Value safeguard) {
        String name = safeguard instanceof StringValue ? ((StringValue) safeguard).val.toString() : safeguard.toString();
        if (!asked.contains(name)) {
            asked.add(name);
        }
        return BoolValue.ValTrue;
    }

    /** "asked" for each name that has been, and "written" for each other one that stands in an On. */
    static String findings(ModuleNode root) {
        StringJoiner findings = new StringJoiner(",", "[", "]");
        List<SemanticNode> expressions = Syntax.expressions(root);
        Set<String> unplaced = new TreeSet<>(asked);
        for (SemanticNode node : expressions) {
            if (isOn(node) && Syntax.operands(node)[0] instanceof StringNode) {
                String name = Syntax.text(Syntax.operands(node)[0]);
                findings.add(Syntax.finding(node, asked.contains(name) ? "asked" : "written", name));
                unplaced.remove(name);
            }
        }
        for (SemanticNode node : expressions) {
            if (node instanceof StringNode && unplaced.remove(Syntax.text(node))) {
                findings.add(Syntax.finding(node, "asked", Syntax.text(node)));
            }
        }
        unplaced.forEach(name -> findings.add(Syntax.finding(root, "asked", name)));
        return findings.toString();
    }

    private static boolean isOn(SemanticNode node) {
        return Syntax.operator(node).equals("On")
                && ((OpApplNode) node).getOperator().getLocation().source().equals("Safeguards");
    }
}
