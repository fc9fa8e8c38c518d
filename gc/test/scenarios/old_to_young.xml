<!-- Young objects that only an old one refers to survive, and old ones die once they are unlinked. -->
<gc-config>
  <option GCPolicy="gencon" sizeUnit="MB" memoryMax="32" forcePoisonEvacuate="true"/>
  <allocation>
    <object namePrefix="holder" type="root" numOfFields="50000">
      <object namePrefix="old" type="normal" numOfFields="4" breadth="2" depth="5"/>
    </object>
  </allocation>
  <operation><systemCollect/></operation>
  <allocation>
    <object namePrefix="young" type="root" numOfFields="2" breadth="1" depth="10"/>
  </allocation>
  <mutation>
    <link from="holder_0_0" slot="49999" to="young_0_0"/>
    <link from="young_9_0" to="old_4_0"/>
    <removeRoot name="young_0_0"/>
    <unlink from="holder_0_0" to="old_0_0"/>
    <unlink from="holder_0_0" slot="1"/>
  </mutation>
  <operation><scavenge/><scavenge/><systemCollect gcCode="2"/></operation>
  <verification>
    <verboseGC spec="gencon" xpathNodes="//memory-copied" xquery="@type = 'nursery' and @objects = 10"/>
    <verboseGC spec="gencon,optthruput,semispace,immix,refcount" xpathNodes="(//trace-info)[last()]" xquery="@objectcount = 12"/>
    <verboseGC spec="gencon,optthruput" xpathNodes="//compact-info" xquery="@movecount > 0"/>
    <verboseGC spec="nogc" xpathNodes="/verbosegc" xquery="not(gc-start)"/>
  </verification>
</gc-config>
