import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A child VM that prints a line when it is ready, and ends with its input. Its errors go to the file child.err. */
public class Served implements AutoCloseable {
  public final Process process;

  public Served(Class<?> main, String... options) throws IOException {
    List<String> arguments = new ArrayList<>(List.of(options));
    arguments.addAll(List.of("-cp", Launch.CLASSES, main.getName()));
    process = Launch.builder(arguments.toArray(String[]::new)).redirectError(Path.of("child.err").toFile()).start();
    if (!"ready".equals(process.inputReader().readLine())) throw new AssertionError(Files.readString(Path.of("child.err")));
  }

  /** The least that a child must do. */
  public static void main(String[] args) throws IOException {
    System.out.println("ready");
    System.in.read();
  }

  public String pid() {
    return Long.toString(process.pid());
  }

  public Path socket() {
    return Path.of("/tmp/.java_pid" + pid());
  }

  /** Sends a request of the attach protocol, and returns the status line and the output. The socket must be open. */
  public String ask(String command, String first, String second) throws IOException {
    try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket()))) {
      channel.write(ByteBuffer.wrap(String.join("\0", "1", command, first, second, "", "").getBytes(StandardCharsets.UTF_8)));
      return new String(Channels.newInputStream(channel).readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  /** The output of a diagnostic command, which must succeed. */
  public String jcmd(String line) throws IOException {
    String reply = ask("jcmd", line, "");
    Check.that(reply.startsWith("0\n"), line + " succeeds: " + reply);
    return reply.substring(2);
  }

  public void refuses(String line, String cause) throws IOException {
    String reply = ask("jcmd", line, "");
    Check.that(reply.startsWith("-1\n") && reply.contains(cause), line + " fails with " + cause + ": " + reply);
  }

  @Override
  public void close() throws Exception {
    process.getOutputStream().close();
    process.waitFor();
  }
}
