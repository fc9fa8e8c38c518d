package sample;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class GreeterTest {
  @Test
  public void greetsByName() {
    assertEquals("Hello, you", new Greeter().greet("you"));
    System.out.println("tested on " + System.getProperty("java.vm.vendor") + " in " + System.getProperty("java.home"));
  }
}
