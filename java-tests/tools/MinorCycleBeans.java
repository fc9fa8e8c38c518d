// options: -Xgcpolicy:immix -Xmx32m
// modes: default
import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** A policy with no nursery has one collector's bean, which tells of its minor cycles too. */
public class MinorCycleBeans {
  static Object sink;

  public static void main(String[] args) {
    List<GarbageCollectorMXBean> beans = ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class);
    Check.equal(1, beans.size());
    GarbageCollectorMXBean bean = beans.get(0);
    CountDownLatch heard = new CountDownLatch(3);
    ((NotificationEmitter) bean).addNotificationListener((notification, handback) -> {
      var info = GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData());
      if (info.getGcAction().equals("end of minor GC")) heard.countDown();
    }, null, null);
    while (heard.getCount() > 0) sink = new byte[1000];
    long last = bean.getLastGcInfo().getId();
    Check.that(last >= 3 && bean.getCollectionCount() >= last, "the count includes them");
  }
}
