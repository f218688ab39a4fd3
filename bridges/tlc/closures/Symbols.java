import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tla2sany.semantic.ASTConstants;
import tla2sany.semantic.LabelNode;
import tla2sany.semantic.LetInNode;
import tla2sany.semantic.ModuleNode;
import tla2sany.semantic.OpApplNode;
import tla2sany.semantic.OpArgNode;
import tla2sany.semantic.OpDefNode;
import tla2sany.semantic.SemanticNode;
import tla2sany.semantic.SymbolNode;

/** Says what a name stands for under one configuration, and puts a definition in the place of its use. */
final class Symbols {
    private static final Set<String> BUILT_IN = Set.of("Naturals", "Integers", "Sequences", "FiniteSets", "TLC", "Toolkit");
    private static final int SMALL = 30;

    /** The body that a node stands for, and the names in it whose values are forgotten on each entry. */
    static final class Expansion {
        final SemanticNode node;
        final Scope scope;
        private final List<Scope.Meaning> meanings;

        Expansion(SemanticNode node, Scope scope, List<Scope.Meaning> meanings) {
            this.node = node;
            this.scope = scope;
            this.meanings = meanings;
        }

        /** Once the body is compiled. */
        int[] slots() {
            return meanings.stream().mapToInt(meaning -> meaning.kept).filter(slot -> slot >= 0).toArray();
        }
    }

    final List<SymbolNode> variables;
    private final ModuleNode root;
    private final Map<String, String> replacements;
    private final Map<SemanticNode, Integer> sizes = new IdentityHashMap<>();

    Symbols(ModuleNode root, Map<String, String> replacements) {
        this.root = root;
        this.replacements = replacements;
        variables = Arrays.asList((SymbolNode[]) root.getVariableDecls());
    }

    static void clear(Object[] frame, int[] slots) {
        for (int slot : slots) {
            frame[slot] = null;
        }
    }

    OpDefNode definition(String name) {
        return root.getOpDef(name);
    }

    private SymbolNode replaced(SymbolNode symbol) {
        String name = symbol.getName().toString();
        boolean isGlobal = symbol.getKind() == ASTConstants.ConstantDeclKind || symbol == definition(name);
        return isGlobal && replacements.containsKey(name) ? definition(replacements.get(name)) : symbol;
    }

    /** The operator that a node applies, through any parameter that stands for one. Null if it applies none. */
    SymbolNode operator(SemanticNode node, Scope scope) {
        return node instanceof OpApplNode ? (SymbolNode) meant(((OpApplNode) node).getOperator(), scope).node : null;
    }

    private Scope.Meaning meant(SymbolNode symbol, Scope scope) {
        Scope.Meaning meaning = scope.find(symbol);
        if (meaning == null) {
            return new Scope.Meaning(replaced(symbol), scope.bare());
        }
        if (meaning.node instanceof OpArgNode) {
            return passed(meaning.node, meaning.scope);
        }
        return meaning.node instanceof OpDefNode ? meaning : new Scope.Meaning(symbol, scope);
    }

    private Scope.Meaning passed(SemanticNode argument, Scope scope) {
        SymbolNode operator = ((OpArgNode) argument).getOp();
        return operator.getName().toString().equals("LAMBDA") ? new Scope.Meaning(operator, scope) : meant(operator, scope);
    }

    /** The name of the operator that a node applies if that is built in, and otherwise "". */
    String builtIn(SemanticNode node, Scope scope) {
        SymbolNode operator = operator(node, scope);
        String name = operator == null ? "" : operator.getName().toString();
        boolean isOwn = operator instanceof OpDefNode && (operator.getKind() == ASTConstants.BuiltInKind
                || BUILT_IN.contains(operator.getLocation().source()) || name.equals("SafeguardIsAsked")
                || (operator.getLocation().source().equals("Words") && WordOperators.named(name) != null));
        return isOwn ? name : "";
    }

    /** What a local name without arguments means, or null if the node is none. */
    Scope.Meaning local(SemanticNode node, Scope scope) {
        boolean isName = node instanceof OpApplNode && ((OpApplNode) node).getOperator().getArity() == 0;
        return isName ? scope.find(((OpApplNode) node).getOperator()) : null;
    }

    /** Whether a definition is better put in the place of its use than called, or must be. */
    boolean isInlined(SemanticNode node, Scope scope) {
        OpDefNode definition = (OpDefNode) operator(node, scope);
        return scope.find(((OpApplNode) node).getOperator()) != null
                || Arrays.stream(definition.getParams()).anyMatch(parameter -> parameter.getArity() > 0)
                || scope.readsNextState(definition.getBody())
                || (definition.getArity() > 0 && !definition.getInRecursive() && size(definition.getBody()) <= SMALL);
    }

    private int size(SemanticNode node) {
        if (sizes.putIfAbsent(node, SMALL + 1) == null) {
            int size = 1;
            for (SemanticNode part : Syntax.parts(node)) {
                boolean isCalled = part instanceof OpDefNode && (((OpDefNode) part).getArity() == 0 || size(part) > SMALL + 1);
                size += isCalled ? 0 : size(part);
            }
            sizes.put(node, size);
        }
        return sizes.get(node);
    }

    /** The body of an operator that is passed as an argument, with its one parameter given. */
    Expansion applied(SemanticNode argument, Scope scope, Code parameter) {
        Scope.Meaning meant = passed(argument, scope);
        OpDefNode definition = (OpDefNode) meant.node;
        return new Expansion(definition.getBody(), meant.scope.with(definition.getParams()[0], Scope.Meaning.of(parameter)), List.of());
    }

    /** Null unless the node is a LET, a label, a local name for an expression, or the use of a definition. */
    Expansion expanded(SemanticNode node, Scope scope) {
        List<Scope.Meaning> meanings = new ArrayList<>();
        Scope inner = scope;
        if (node instanceof LabelNode) {
            return new Expansion(((LabelNode) node).getBody(), scope, meanings);
        }
        if (node instanceof LetInNode) {
            for (OpDefNode definition : ((LetInNode) node).getLets()) {
                meanings.add(new Scope.Meaning(definition.getArity() == 0 ? definition.getBody() : definition, inner));
                inner = inner.with(definition, meanings.get(meanings.size() - 1));
            }
            return new Expansion(((LetInNode) node).getBody(), inner, meanings);
        }
        Scope.Meaning local = local(node, scope);
        if (local != null) {
            return local.node == null ? null : new Expansion(local.node, local.scope.primed(scope.isPrimed || local.scope.isPrimed), meanings);
        }
        if (!(operator(node, scope) instanceof OpDefNode) || !builtIn(node, scope).isEmpty()) {
            return null;
        }
        Scope.Meaning meant = meant(((OpApplNode) node).getOperator(), scope);
        OpDefNode definition = (OpDefNode) meant.node;
        if (definition.getInRecursive() && definition.getArity() > 0) {
            throw new Datum.Unsupported("the recursion of " + definition.getName());
        }
        inner = meant.scope.primed(scope.isPrimed);
        for (int i = 0; i < definition.getArity(); i++) {
            meanings.add(new Scope.Meaning(Syntax.operands(node)[i], scope));
            inner = inner.with(definition.getParams()[i], meanings.get(i));
        }
        return new Expansion(definition.getBody(), inner, meanings);
    }
}
