import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.rmi.server.RMISocketFactory;
import java.util.concurrent.locks.LockSupport;

/** TLC offers its fingerprint set on every network interface, for a distributed mode that we never use. */
final class NoListener extends RMISocketFactory {
    private NoListener() {}

    static void install() throws IOException {
        System.setProperty("java.rmi.server.hostname", "localhost"); // Spares a look-up of the machine's name.
        RMISocketFactory.setSocketFactory(new NoListener());
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        throw new IOException("a check makes no connections");
    }

    @Override
    public ServerSocket createServerSocket(int port) throws IOException {
        return new ServerSocket() {
            @Override
            public int getLocalPort() {
                return 1;
            }

            @Override
            public Socket accept() {
                while (true) {
                    LockSupport.park();
                }
            }
        };
    }
}
