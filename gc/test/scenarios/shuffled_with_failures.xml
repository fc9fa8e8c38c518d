<!-- A tangled graph goes through failing scavenges, with a log that rotates. -->
<gc-config style="min">
  <option GCPolicy="gencon" sizeUnit="KB" memoryMax="32768" newSpaceSize="256" maxNewSpaceSize="256" forceBackOut="true"
          forcePoisonEvacuate="true" numOfFiles="4" numOfCycles="5"/>
  <allocation>
    <o n="web" t="root" f="5,9" b="4" d="7"/>
  </allocation>
  <mutation><shuffle prefix="web" count="40000" seed="1"/></mutation>
  <allocation>
    <gp per="50"/>
    <o n="web" t="root" f="5,9" b="4" d="1"/>
    <o n="ring" t="root" f="1"><o n="next" t="normal" f="1"><o n="ring" t="normal"/></o></o>
    <o n="churn" t="garbage" f="30" b="10" d="4"/>
  </allocation>
  <mutation><shuffle prefix="web" count="40000" seed="2"/></mutation>
  <operation><scavenge/><scavenge/><scavenge/><systemCollect gcCode="5"/></operation>
  <verification>
    <verboseGC spec="gencon" xpathNodes="//copy-failed[@type='tenure']"
               xquery="../following-sibling::percolate-collect[1]/@reason = 'previous scavenge aborted'"/>
    <verboseGC xpathNodes="/verbosegc" xquery="count(initialized) = 1 and count(exclusive-end) &lt;= 5"/>
  </verification>
</gc-config>
