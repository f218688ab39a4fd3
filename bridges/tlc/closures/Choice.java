import java.util.Arrays;
import tla2sany.semantic.SemanticNode;

/** The conditions of an IF or a CASE. */
final class Choice {
    final SemanticNode[] arms;
    private final Code.Test[] conditions;
    private final Branches.Arm[] branches;

    Choice(Expressions compiler, SemanticNode node, Scope scope) {
        SemanticNode[] parts = Syntax.operands(node);
        boolean isCase = Syntax.operator(node).equals("$Case");
        arms = isCase ? Arrays.stream(parts).map(arm -> Syntax.operands(arm)[1]).toArray(SemanticNode[]::new)
                : new SemanticNode[] {parts[1], parts[2]};
        int before = compiler.dependencies;
        conditions = new Code.Test[arms.length];
        for (int i = 0; i < arms.length; i++) {
            SemanticNode condition = isCase ? Syntax.operands(parts[i])[0] : i == 0 ? parts[0] : null;
            conditions[i] = condition == null ? null : compiler.formulas.test(condition, scope);
        }
        branches = new Branches.Arm[arms.length];
        Arrays.setAll(branches, i -> compiler.branches.arm(arms[i], compiler.dependencies > before));
    }

    int made(Object[] frame) {
        for (int i = 0; i < conditions.length; i++) {
            if (conditions[i] == null || conditions[i].holds(frame)) {
                branches[i].take();
                return i;
            }
        }
        throw new Datum.NoValue("no arm of a CASE applies");
    }
}
