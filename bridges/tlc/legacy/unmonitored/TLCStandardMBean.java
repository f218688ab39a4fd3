package tlc2.tool.management;

/** Stands in for TLC's class of this name, which starts a JMX server in every run. */
public class TLCStandardMBean {
    protected TLCStandardMBean(Class<?> managed) {}

    public static TLCStandardMBean getNullTLCStandardMBean() {
        return new TLCStandardMBean(Object.class);
    }

    protected boolean registerMBean(String name) {
        return true;
    }

    public boolean unregister() {
        return true;
    }
}
