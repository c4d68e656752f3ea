<#-- The list of libraries in a package. .ci/packages reads its layout. -->
The libraries that Landfall ships, with the licences that they declare. The folders beside this file
hold the licence texts and notices that their jars contain.
<#list dependencyMap as entry>
<#assign library = entry.getKey()>

${library.artifactId}-${library.version} (${library.groupId})
<#if library.url??>
  Home: ${library.url}
</#if>
<#list library.licenses as licence>
  Licence: ${licence.name!""} ${licence.url!""}
</#list>
</#list>
