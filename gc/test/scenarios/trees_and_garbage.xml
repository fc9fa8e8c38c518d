<!-- Live trees with filler between them fill a small heap several times over. -->
<gc-config>
  <option GCPolicy="gencon" sizeUnit="MB" initialMemorySize="2" memoryMax="64" newSpaceSize="1" maxNewSpaceSize="1"/>
  <allocation>
    <garbagePolicy percentage="200" frequency="perObject" structure="tree"/>
    <object namePrefix="index" type="root" numOfFields="8">
      <object namePrefix="pages" type="normal" numOfFields="20,90,400" breadth="3,2" depth="9"/>
      <object namePrefix="scratch" type="garbage" numOfFields="300000">
        <object namePrefix="notes" type="garbage" numOfFields="10" breadth="50"/>
      </object>
    </object>
  </allocation>
  <operation><systemCollect gcCode="3"/></operation>
  <verification>
    <verboseGC spec="gencon" xpathNodes="//gc-op[@type='scavenge']" xquery="scavenger-info and memory-copied"/>
    <verboseGC spec="gencon,optthruput,semispace,immix,refcount" xpathNodes="/verbosegc/sys-start" xquery="@reason = 'explicit'"/>
    <verboseGC spec="gencon,optthruput,semispace,immix,refcount" xpathNodes="//heap-resize[@type='expand']" xquery="@amount > 0"/>
    <!-- The index, and rows of 3, 6, 18, 36, 108, 216, 648, 1296 and 3888 pages. -->
    <verboseGC spec="gencon,optthruput,semispace,immix,refcount" xpathNodes="(//trace-info)[last()]" xquery="@objectcount = 6220"/>
    <verboseGC spec="nogc" xpathNodes="/verbosegc" xquery="not(gc-start)"/>
  </verification>
</gc-config>
