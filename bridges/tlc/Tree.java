import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tla2sany.semantic.ASTConstants;
import tla2sany.semantic.AtNode;
import tla2sany.semantic.FormalParamNode;
import tla2sany.semantic.LabelNode;
import tla2sany.semantic.LetInNode;
import tla2sany.semantic.ModuleNode;
import tla2sany.semantic.NumeralNode;
import tla2sany.semantic.OpApplNode;
import tla2sany.semantic.OpArgNode;
import tla2sany.semantic.OpDefNode;
import tla2sany.semantic.SemanticNode;
import tla2sany.semantic.StringNode;
import tla2sany.semantic.SubstInNode;
import tla2sany.semantic.SymbolNode;

/** Writes a parsed model as JSON, for src/realmcheck/engines/smt/translation/tree.py. */
final class Tree {
    /** Operators of our support modules that the translator knows by name. */
    private static final Set<String> KNOWN = Set.of("Toolkit!Announce", "Toolkit!Least", "Toolkit!Greatest",
            "Safeguards!SafeguardIsAsked", "Triggers!Whenever", "Triggers!Separately");

    private final Map<SemanticNode, Integer> numbers = new IdentityHashMap<>();
    private final List<OpDefNode> definitions = new ArrayList<>();

    private Tree() {}

    static String json(ModuleNode root) {
        Tree tree = new Tree();
        StringJoiner named = new StringJoiner(",", "{", "}");
        for (OpDefNode definition : root.getOpDefs()) {
            if (!isBuiltIn(definition)) {
                named.add(Itf.quote(name(definition)) + ":" + tree.number(definition));
            }
        }
        String assumptions = array(root.getAssumptions(), each -> tree.node(each.getAssume()));
        StringJoiner bodies = new StringJoiner(",", "{", "}");
        // Writing one may find more.
        for (int i = 0; i < tree.definitions.size(); i++) {
            OpDefNode definition = tree.definitions.get(i);
            bodies.add("\"" + tree.number(definition) + "\":" + tree.definition(definition));
        }
        return "{\"named\":" + named + ",\"definitions\":" + bodies + ",\"assumptions\":" + assumptions
                + ",\"variables\":" + array(root.getVariableDecls(), Tree::declared)
                + ",\"constants\":" + array(root.getConstantDecls(), Tree::declared) + "}";
    }

    private static String name(SymbolNode symbol) {
        return symbol.getName().toString();
    }

    private static String place(SemanticNode node) {
        return Itf.quote(node.getLocation().source() + ":" + node.getLocation().beginLine());
    }

    private static String declared(SymbolNode symbol) {
        return "[" + Itf.quote(name(symbol)) + "," + place(symbol) + "]";
    }

    private static boolean isBuiltIn(OpDefNode definition) {
        return definition.getBody() == null || Syntax.isStandard(definition.getBody())
                || KNOWN.contains(definition.getBody().getLocation().source() + "!" + name(definition));
    }

    private static <T> String array(T[] items, Function<T, Object> written) {
        return Arrays.stream(items).map(written).map(String::valueOf).collect(Collectors.joining(",", "[", "]"));
    }

    private int number(SemanticNode symbol) {
        if (numbers.putIfAbsent(symbol, numbers.size()) == null && symbol instanceof OpDefNode) {
            definitions.add((OpDefNode) symbol);
        }
        return numbers.get(symbol);
    }

    private String definition(OpDefNode definition) {
        return "{\"name\":" + Itf.quote(name(definition)) + ",\"parameters\":" + array(definition.getParams(), this::number)
                + ",\"is_recursive\":" + definition.getInRecursive()
                + ",\"body\":" + node(definition.getBody()) + "}";
    }

    private String node(SemanticNode node) {
        if (node == null) {
            return "null";
        }
        if (node instanceof LabelNode) {
            return node(((LabelNode) node).getBody());
        }
        return "{" + fields(node) + ",\"place\":" + place(node) + "}";
    }

    private static String kind(String kind, Object name) {
        return "\"kind\":\"" + kind + "\",\"name\":" + name;
    }

    private String fields(SemanticNode node) {
        if (node instanceof NumeralNode) {
            NumeralNode numeral = (NumeralNode) node;
            return kind("literal", numeral.bigVal() == null ? numeral.val() : numeral.bigVal());
        }
        if (node instanceof StringNode) {
            return kind("literal", Itf.quote(Syntax.text(node)));
        }
        if (node instanceof AtNode) {
            return kind("at", "null");
        }
        if (node instanceof LetInNode) {
            LetInNode let = (LetInNode) node;
            return kind("let", array(let.getLets(), this::number)) + ",\"operands\":[" + node(let.getBody()) + "]";
        }
        if (node instanceof OpArgNode) {
            return symbol(((OpArgNode) node).getOp()) + ",\"operator\":true";
        }
        if (node instanceof OpApplNode) {
            OpApplNode application = (OpApplNode) node;
            return symbol(application.getOperator()) + ",\"operands\":" + array(application.getArgs(), this::node)
                    + ",\"binders\":" + binders(application);
        }
        return kind("unsupported", node instanceof SubstInNode ? "\"an INSTANCE\"" : "\"this expression\"");
    }

    private String binders(OpApplNode application) {
        FormalParamNode[][] names = application.getBdedQuantSymbolLists();
        return IntStream.range(0, names == null ? 0 : names.length)
                .mapToObj(i -> "[" + array(names[i], this::number) + "," + application.isBdedQuantATuple()[i] + ","
                        + node(application.getBdedQuantBounds()[i]) + "]")
                .collect(Collectors.joining(",", "[", "]"));
    }

    private String symbol(SymbolNode symbol) {
        if (symbol instanceof FormalParamNode) {
            return kind("bound", number(symbol));
        }
        if (symbol instanceof OpDefNode) {
            return isBuiltIn((OpDefNode) symbol) ? kind("builtin", Itf.quote(name(symbol))) : kind("definition", number(symbol));
        }
        String kind = symbol.getKind() == ASTConstants.VariableDeclKind ? "variable"
                : symbol.getKind() == ASTConstants.ConstantDeclKind ? "constant" : "unsupported";
        return kind(kind, Itf.quote(name(symbol)));
    }
}
