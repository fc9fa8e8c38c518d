<!-- The graph is rewired while it is marked, and what is then unlinked is gone after one more collection. -->
<gc-config>
  <option GCPolicy="gencon" concurrentMark="true" sizeUnit="MB" memoryMax="32" newSpaceSize="1" maxNewSpaceSize="1"/>
  <allocation>
    <garbagePolicy percentage="50" structure="tree"/>
    <object namePrefix="kept" type="root" numOfFields="20" breadth="2" depth="8"/>
    <object namePrefix="mixed" type="root" numOfFields="30" breadth="2" depth="10"/>
  </allocation>
  <operation><concurrentCollect/></operation>
  <mutation><shuffle prefix="mixed" count="5000" seed="1"/></mutation>
  <operation><scavenge/><concurrentCollect/></operation>
  <mutation><removeRoot name="mixed_0_0"/><removeRoot name="mixed_0_1"/></mutation>
  <operation><concurrentCollect/></operation>
  <verification>
    <verboseGC spec="gencon" xpathNodes="/verbosegc" xquery="count(concurrent-global-final) >= 3 and not(sys-start[@reason = 'native out of memory'])"/>
    <verboseGC spec="gencon,optthruput,semispace,immix,refcount" xpathNodes="(//trace-info)[last()]" xquery="@objectcount = 510"/>
    <verboseGC spec="nogc" xpathNodes="/verbosegc" xquery="not(gc-start)"/>
  </verification>
</gc-config>
