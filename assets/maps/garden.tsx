<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="garden" tilewidth="32" tileheight="32" tilecount="4" columns="4">
 <image source="../art/tiles.png" width="128" height="32"/>
 <tile id="2" type="swamp">
  <properties>
   <property name="cost" type="int" value="5"/>
  </properties>
 </tile>
</tileset>
